"""Compilation for the hardware: Numba's JIT, SIMD vectors, and CUDA."""
