"""The labelling back ends by name. `import firedamp` loads this, so it holds only import paths."""

from typing import TYPE_CHECKING, Literal

# The values of `backend` in `label` and in a campaign file, and the `LabellingMethod` of each.
BACKEND_CLASSES = {
    "pyscf": "firedamp.labelling.methods:DensityFunctional",
    "xtb": "firedamp.labelling.methods:TightBinding",
    "gaussian": "firedamp.labelling.gaussian_jobs:GaussianMethod",
}

if TYPE_CHECKING:
    BackendName = str
else:
    BackendName = Literal[*BACKEND_CLASSES]
