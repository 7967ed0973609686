"""The public functions and their result types, with one module for each command.

The modules import heavy libraries inside their functions, so that `import firedamp` is fast.
"""
