"""Reference energies and forces: the spin search, the SCF, and external programs."""
