"""What follows from a model: values, the optimum, episodes, the order on policies."""
