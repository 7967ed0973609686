"""Training data: cluster extraction and selection, and reading and storing labels."""
