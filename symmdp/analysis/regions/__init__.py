"""The optimum as one variable runs over a range: γ, or a parameter at a fixed γ."""
