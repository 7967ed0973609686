"""The CPU kernels, which process a tile of 16 atoms from positions to forces in cache.

The 16 SIMD lanes run over a different axis in each stage:

    pairs        pairs      distances, harmonics and spline weights; finally the chain rule
    gates        both       neighbour sums, and the gate network
    moments      channels   T[c, lm] = sum over neighbours of gate_c g_c(r) Y_lm(u)
    invariants   atoms      inner products of the moments
    network      atoms      the energy and its gradient

Lone atoms and isolated diatomics take none of these stages: see `diatomics`.

A *slot* is an atom's index in the neighbour list's spatial order, a *quad* is four consecutive
floats, and a *pitch* is the number of floats between consecutive rows.
"""
