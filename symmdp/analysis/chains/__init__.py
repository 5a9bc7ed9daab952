"""A process as a Markov chain: its classes, its distributions and its times."""
