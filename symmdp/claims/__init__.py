"""Printed numbers, read from claim files and judged against exact ones."""
