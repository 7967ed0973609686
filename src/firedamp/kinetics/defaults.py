"""Default values of public parameters. `import firedamp` loads this, so it imports no library."""

from typing import Literal

Level = Literal["model", "dft", "ccsd(t)"]

DEFAULT_LEVEL: Level = "model"
DEFAULT_BATH = "N2"
