"""Homogeneous reactors in Cantera: ignition delays, sensitivities, fluxes and reduction."""
