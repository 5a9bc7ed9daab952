"""Chains, reward processes, decision processes and policies: validated once, then immutable."""
