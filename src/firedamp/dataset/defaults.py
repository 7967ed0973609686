"""Default values of public parameters. `import firedamp` loads this, so it imports no library."""

from typing import Literal

SelectionMethod = Literal["classes", "random"]

DEFAULT_SELECTION_METHOD: SelectionMethod = "classes"
DEFAULT_CLUSTER_CUTOFF = 3.5  # Å
