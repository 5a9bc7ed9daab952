"""Answers that can be checked without trusting the solver: writing them, and checking them."""
