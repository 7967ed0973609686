"""NVIDIA GPUs: Triton compiles the kernels, and CUDA's driver runs them as graphs."""
