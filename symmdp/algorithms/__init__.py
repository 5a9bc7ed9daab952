"""The lecture's algorithms, step by step or from samples, beside the exact answer."""
