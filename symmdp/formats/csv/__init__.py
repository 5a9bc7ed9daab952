"""Spreadsheets: the long form, with a row for each outcome, and the square matrix."""
