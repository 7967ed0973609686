"""Measured ignition delays: readers for CSV and ChemKED files, and their simulation."""
