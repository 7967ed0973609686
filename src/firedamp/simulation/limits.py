"""The limits on energy drift and on model deviation at which a run stops.

Each monitor's state is a function of the run's stored rows alone, so a resumed run stops at the
same step as an uninterrupted one. `docs/model.md` has the measurements behind the limits.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from rdkit import Chem, rdBase

from firedamp.analysis.bond_history import DEVIATION_THRESHOLD
from firedamp.chemistry.elements import NOBLE_GASES
from firedamp.chemistry.packing import build_geometry
from firedamp.chemistry.species import Species, identify_species
from firedamp.md.config import MDConfig
from firedamp.md.state import Thermo
from firedamp.potential.committee import evaluate_committee
from firedamp.potential.model import Model
from firedamp.utils.errors import InputError
from firedamp.utils.units import BOLTZMANN, format_time

MAX_HIGH_DEVIATION_FRACTION = 0.75
# High-deviation atoms in excess of that fraction, summed over checks, that rule out a fluctuation.
_MAX_EXCESS_ATOM_COUNT = 50
MAX_REACTANT_DEVIATION = 0.2  # eV/Å; root mean square over the atoms of an isolated molecule
_MIN_REACTANT_FRACTION = 0.1  # of the atoms of any one element
_EXTRAPOLATION_HINT = (
    "Make a model for these conditions with `firedamp learn`, or give `allow_extrapolation=True` "
    "to continue regardless."
)

_VIBRATIONAL_RELAXATION_TIME = 5000.0  # fs
_LANGEVIN_RELAXATION_TIMES = 10  # its friction cools every vibration directly
_MAX_RECENT_DRIFT, _MAX_RETAINED_DRIFT = 0.05, 0.25  # kT for each atom
_DRIFT_MARGIN = 2.0  # eV; one hard collision at a valid time step can cost a few tenths


class _DriftLimit(NamedTuple):
    decay_time_fs: float
    max_drift: float  # kT for each atom


class DriftMonitor:
    """Sums the changes of the conserved energy, with weights that decay with their age.

    The plain sum grows without bound in a valid run, because the thermostat keeps removing the
    integration error. The error does harm only while it is in the gas: in vibrations that have not
    yet relaxed (recent drift), or as heat that no thermostat has removed (retained drift).

    Args:
        config: The run's time step and thermostat.
        numbers: [atom] atomic numbers. Noble gases add no error, so they raise no limit.
    """

    def __init__(self, config: MDConfig, numbers: np.ndarray) -> None:
        recent_time, retained_time = _VIBRATIONAL_RELAXATION_TIME, config.coupling_fs
        if config.thermostat == "langevin":
            recent_time = min(recent_time, _LANGEVIN_RELAXATION_TIMES * config.coupling_fs)
        elif config.thermostat == "none":
            retained_time = math.inf
        self._limits = (
            _DriftLimit(recent_time, _MAX_RECENT_DRIFT),
            _DriftLimit(retained_time, _MAX_RETAINED_DRIFT),
        )
        self._timestep_fs = config.timestep_fs
        self._atom_count = int(np.isin(numbers, NOBLE_GASES, invert=True).sum())
        self._drifts = [0.0] * len(self._limits)  # eV
        self._max_temperature = 0.0
        self._previous: tuple[int, Thermo] | None = None

    def add_row(self, step: int, row: Thermo) -> None:
        """Take the row of a later step."""
        previous_step, previous_row = self._previous or (step, row)
        elapsed_fs = (step - previous_step) * self._timestep_fs
        change = row.conserved_eV - previous_row.conserved_eV
        for index, limit in enumerate(self._limits):
            decay = math.exp(-elapsed_fs / limit.decay_time_fs)
            self._drifts[index] = decay * self._drifts[index] + change
        self._max_temperature = max(self._max_temperature, row.temperature_K)
        self._previous = step, row

    def find_violation(self) -> str | None:
        """Return the error message if the drift is past a limit at the latest row."""
        thermal_energy = BOLTZMANN * self._max_temperature * self._atom_count
        for drift, limit in zip(self._drifts, self._limits, strict=True):
            max_drift = _DRIFT_MARGIN + limit.max_drift * thermal_energy
            if self._previous and abs(drift) > max_drift:
                return (
                    f"The run became unphysical at "
                    f"{format_time(self._previous[0] * self._timestep_fs)}: the conserved energy "
                    f"drifted by {drift:+.1f} eV, and the limit is {max_drift:.1f} eV. The usual "
                    "cause is a time step that is too long for the mixture and temperature: start "
                    f'again with `timestep="{self._timestep_fs / 2:g}fs"`.'
                )
        return None


class DeviationMonitor:
    """A cumulative-sum (CUSUM) test on the fraction of atoms with a high model deviation.

    A large box reaches the limit at its first check, and a small box only if the fraction stays
    high for longer than a collision lasts.
    """

    def __init__(self, atom_count: int, timestep_fs: float) -> None:
        self._atom_count, self._timestep_fs = atom_count, timestep_fs
        self._excess_count = 0.0
        self._step = self._check_count = 0  # the checks since the excess was last zero

    def add_checks(self, checks: np.ndarray) -> None:
        """Take later rows of `History.deviation_checks` [check, 3]."""
        for step, _, high_count in checks.tolist():
            self._check_count = self._check_count + 1 if self._excess_count else 1
            excess = high_count - MAX_HIGH_DEVIATION_FRACTION * self._atom_count
            self._excess_count, self._step = max(self._excess_count + excess, 0.0), step

    def find_violation(self) -> str | None:
        """Return the error message if the deviation is past the limit at the latest check."""
        if self._excess_count <= _MAX_EXCESS_ATOM_COUNT:
            return None
        excess_fraction = self._excess_count / (self._check_count * self._atom_count)
        return (
            f"The run left the model's range at {format_time(self._step * self._timestep_fs)}: "
            f"the model deviation is above {DEVIATION_THRESHOLD} eV/Å on "
            f"{MAX_HIGH_DEVIATION_FRACTION + excess_fraction:.0%} of the atoms, and the limit is "
            f"{MAX_HIGH_DEVIATION_FRACTION:.0%}. {_EXTRAPOLATION_HINT}"
        )


def find_unknown_reactant(model: Model, counts: Mapping[Species, int]) -> str | None:
    """Return the error message if a committee disagrees on a major starting molecule.

    The molecule is evaluated alone and at rest, so the result holds at any dilution, density and
    temperature. The fraction of high-deviation atoms in the box would not separate the two: it is
    lower for toluene in oxygen than for propane at the highest temperature and density.
    """
    molecules = {}
    for species in _select_major_species(counts):
        with rdBase.BlockLogs():
            has_lewis_structure = species.smiles and Chem.MolFromSmiles(species.smiles)
        if has_lewis_structure:
            with suppress(InputError):  # no geometry; `DeviationMonitor` still applies
                molecules[species.name] = build_geometry(
                    identify_species(species.graph._replace(isotopes=()))
                )
    _, deviations = evaluate_committee(model, list(molecules.values()), threads=1)
    for name, deviation in zip(molecules, deviations, strict=True):
        if (rms_deviation := np.sqrt(np.mean(deviation**2))) > MAX_REACTANT_DEVIATION:
            return (
                f"{name} is outside the model's range: the model deviation on that molecule is "
                f"{rms_deviation:.2f} eV/Å (root mean square), and the limit is "
                f"{MAX_REACTANT_DEVIATION} eV/Å. {_EXTRAPOLATION_HINT}"
            )
    return None


def _select_major_species(counts: Mapping[Species, int]) -> Iterator[Species]:
    """A single molecule among others with its elements is an intermediate, and not a reactant."""
    totals: Counter[str] = Counter()
    for species, count in counts.items():
        totals.update({element: count * n for element, n in species.composition.items()})
    for species, count in counts.items():
        fraction = max(count * n / totals[element] for element, n in species.composition.items())
        if fraction >= (_MIN_REACTANT_FRACTION if count > 1 else 1):
            yield species
