"""Molecular dynamics: the integrator, thermostats, force providers, and CPU and GPU engines.

Units are eV, Å, fs and K.
"""
