"""The neural-network potential: its model file, and its JAX, CPU and GPU implementations."""

DEFAULT_MODEL = "chon"
