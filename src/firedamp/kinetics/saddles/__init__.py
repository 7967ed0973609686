"""First-order saddle points of an elementary step, from its equation or from MD frames."""
