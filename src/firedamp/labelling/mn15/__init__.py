"""MN15 on PySCF's integrals, for many spin states of one small cluster.

Everything that depends only on the geometry is computed once: the fitted repulsion integrals, and
the basis functions' values on the grids. Both are screened and stored in float32. Units are atomic.
"""
