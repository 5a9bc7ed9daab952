"""Single numbers: reading them as users write them, and writing them as users read them."""
