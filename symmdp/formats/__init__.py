"""Models from files and other programs, and back."""
