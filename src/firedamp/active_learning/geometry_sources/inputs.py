"""What a geometry source receives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from ase import Atoms

from firedamp.active_learning.config import CampaignRun
from firedamp.md.config import MDConfig
from firedamp.potential.evaluator import CpuEvaluator
from firedamp.potential.model import Model
from firedamp.utils.errors import CalculationError, UnphysicalError

type EnergyFunction = Callable[[np.ndarray], tuple[float, np.ndarray]]
_MAX_ATTEMPTS_PER_CLUSTER = 50


class RejectedSample(Exception):
    """An unusable random draw, such as a hydrogen shift in a molecule without hydrogen."""


@dataclass(frozen=True)
class SourceInputs:
    """The inputs of one task, which a worker may receive."""

    model: Model | None  # the latest committee, if there is one
    use_xtb: bool  # for stationary points and collisions, in place of the model
    elements: tuple[str, ...]
    species: tuple[str, ...]  # the SMILES of every molecule in the campaign's mixtures
    max_atoms: int  # in a cluster
    labelled: Sequence[Atoms]  # a sample of the training clusters
    run: CampaignRun  # for MD
    md_config: MDConfig
    time_fs: float
    deadline: float = np.inf  # by `time.time`

    def get_model(self) -> Model:
        """Return the committee, for a source that the registry marks as needing one."""
        assert self.model is not None
        return self.model

    def create_energy_function(self, atoms: Atoms) -> EnergyFunction:
        """Return a function from positions [atom, 3] in Å to the energy (eV) and forces (eV/Å)."""
        if self.use_xtb or self.model is None:
            from firedamp.labelling.xtb import TightBindingEvaluator

            return TightBindingEvaluator(atoms).evaluate
        evaluator = CpuEvaluator(self.model, atoms, threads=1)

        def compute_energy_and_forces(positions: np.ndarray) -> tuple[float, np.ndarray]:
            evaluator.evaluate(positions)
            return evaluator.energy - evaluator.isolated_energy, evaluator.forces.copy()

        return compute_energy_and_forces


def collect_samples(draw_clusters: Callable[[], list[Atoms]], count: int) -> list[Atoms]:
    """Call `draw_clusters` until there are `count` clusters, or too many calls have failed."""
    clusters: list[Atoms] = []
    for _ in range(_MAX_ATTEMPTS_PER_CLUSTER * count):
        try:
            clusters += draw_clusters()
        except (RejectedSample, CalculationError, UnphysicalError):
            continue
        if len(clusters) >= count:
            break
    return clusters[:count]
