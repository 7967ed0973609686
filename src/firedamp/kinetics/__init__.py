"""Thermochemistry, reference mechanisms, and mechanisms built from MD rate constants."""
