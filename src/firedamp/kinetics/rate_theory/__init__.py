"""Thermal rate constants k(T, P) of elementary steps, from a potential energy surface."""
