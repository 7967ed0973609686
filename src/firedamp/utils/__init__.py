"""Errors, units, atomic file writes, signals, memory limits and TOML settings."""
