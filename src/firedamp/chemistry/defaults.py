"""Default values of public parameters. `import firedamp` loads this, so it imports nothing."""

DEFAULT_MIXTURE = "100 CH4 + 200 O2"
DEFAULT_ATOM_COUNT = 900  # of a mixture that is given by proportions or an equivalence ratio
DEFAULT_DENSITY = 0.25  # g/cm³
