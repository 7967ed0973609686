"""Default values of public parameters. `import firedamp` loads this, so it imports no library."""

from typing import Literal

PresetName = Literal["compact", "deeppot-se"]

DEFAULT_BATCH_SIZE = 32  # frames
