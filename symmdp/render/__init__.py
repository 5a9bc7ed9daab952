"""Answers as text for a screen, and as JSON."""
