"""Pressure-dependent rate constants: RRKM theory, the master equation and fall-off fits."""
