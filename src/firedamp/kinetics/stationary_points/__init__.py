"""Minima and saddle points of a potential energy surface, and their statistical mechanics.

Units are eV, Å, K and amu. A frequency is the energy ħω of one quantum.
"""
