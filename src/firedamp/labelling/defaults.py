"""The default level of theory. `import firedamp` loads this, for the public signatures."""

from typing import Final, Literal

SpinMode = Literal["lowest", "rule"]

DEFAULT_BACKEND: Final = "pyscf"
DEFAULT_FUNCTIONAL = "MN15"
DEFAULT_BASIS = "6-31G**"
DEFAULT_SPIN: SpinMode = "lowest"
