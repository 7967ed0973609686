"""Runs and ensembles: their options, directories, recorder, limits and scheduling."""

ENSEMBLE_FILE = "ensemble.json"
