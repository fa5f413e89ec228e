"""A real training loop with a leak planted in it, and its profiles."""
