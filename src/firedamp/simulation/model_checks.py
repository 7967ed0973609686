"""Checks of the model that drives a run: by the rest of its committee, and against its `sel`."""

from collections.abc import Mapping

import numpy as np
from ase import Atoms

from firedamp.analysis.bond_history import DEVIATION_THRESHOLD
from firedamp.analysis.model_deviation import WARNING_FRACTION
from firedamp.chemistry.species import Species
from firedamp.md.state import MDEngine
from firedamp.potential.model import Model
from firedamp.potential.sel_overflow import SEL_OVERFLOW_MESSAGE, count_sel_overflows
from firedamp.simulation.limits import find_unknown_reactant
from firedamp.utils.units import format_time

DEVIATION_CHECK_INTERVAL = 400  # steps
_MAX_RECORDED_ATOMS = 20  # at one check
_OVERFLOW_DEVIATION = 1e3  # eV/Å; recorded if a member's forces are not finite


class ModelChecks:
    """The checks that apply to a firedamp `model`, and to no other force provider.

    Attributes:
        has_committee: Whether the model has other members from which to compute a deviation.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self.has_committee = len(model.members) > 1

    def check_reactants(self, counts: Mapping[Species, int]) -> str | None:
        """Return the error message if an initial species is outside the model's range."""
        return find_unknown_reactant(self._model, counts) if self.has_committee else None

    def count_sel_overflows(self, template: Atoms, positions: np.ndarray) -> int:
        """Return the number of atoms with more neighbours than an imported model's `sel`.

        Args:
            template: The elements and the cell.
            positions: [atom, 3] in Å.
        """
        if not self._model.card.imported:
            return 0
        atoms = Atoms(template.numbers, positions, cell=template.cell, pbc=template.pbc)
        return count_sel_overflows(self._model.card, atoms)


def check_model_deviation(engine: MDEngine) -> tuple[np.ndarray, np.ndarray]:
    """Evaluate the committee at the current step.

    Returns:
        One row [1, 3] of `History.deviation_checks`, and the rows [atom, 3] of
        `History.high_deviation_atoms`.
    """
    step, deviation = engine.step, engine.compute_deviation()
    if np.isinf(deviation).any():
        return np.array([[step, _OVERFLOW_DEVIATION, len(deviation)]]), np.zeros((0, 3))
    high_indices = np.flatnonzero(deviation > DEVIATION_THRESHOLD)
    highest = high_indices[np.argsort(-deviation[high_indices])[:_MAX_RECORDED_ATOMS]]
    atom_rows = np.column_stack([np.full(len(highest), step), highest, deviation[highest]])
    return np.array([[step, deviation.max(), len(high_indices)]]), atom_rows


def get_deviation_notes(checks: np.ndarray, atom_count: int) -> list[str]:
    """Return a warning if many atoms had a high deviation in `History.deviation_checks`."""
    if checks[:, 2].sum() <= WARNING_FRACTION * atom_count * len(checks):
        return []
    return [
        f"The model deviation was above {DEVIATION_THRESHOLD} eV/Å on over "
        f"{WARNING_FRACTION:.0%} of the atoms checked, so the model is extrapolating. The report "
        "names the species and reactions."
    ]


def get_sel_overflow_notes(rows: np.ndarray, timestep_fs: float) -> list[str]:
    """Return a warning if there are `rows` [row, 2] of step and number of atoms above `sel`."""
    if not len(rows):
        return []
    first_time, max_count = format_time(rows[0, 0] * timestep_fs), rows[:, 1].max()
    return [f"First at {first_time}, up to {max_count:.0f} of the atoms had {SEL_OVERFLOW_MESSAGE}"]
