"""Hyperdynamics: a bias on bond strain, and the physical clock that it implies.

Voter, Phys. Rev. Lett. 78, 3908 (1997); Bal and Neyts, J. Chem. Theory Comput. 11, 4545 (2015).
docs/hyperdynamics.md describes the bias.
"""
