"""Molecular dynamics on the CPU."""
