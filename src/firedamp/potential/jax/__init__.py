"""The JAX implementation, which defines the potential. Dynamics never imports it."""
