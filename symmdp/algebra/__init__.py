"""Exact linear algebra on sparse integer matrices. Nothing here knows of decision processes."""
