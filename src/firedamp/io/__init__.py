"""Readers and writers for the files of other programs.

`trajectories.Trajectory` streams the frames of one run, and `structures` reads a file as
independent structures. Both select a reader from the table in `formats`.
"""
