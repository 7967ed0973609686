"""The neighbour search on a GPU."""
