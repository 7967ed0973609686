"""Mass fractions by carbon number, as pyrolysis and soot studies report them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from ase.data import atomic_masses

from firedamp.analysis.bond_history import History
from firedamp.analysis.populations import Populations
from firedamp.chemistry.species import Species

type CarbonRanges = Mapping[str, int]  # the lowest carbon number of each, ascending from 0

# The columns of lumps.csv, and the usual lumps of reactive MD of coal, biomass and fuels.
CARBON_CLASSES: CarbonRanges = {f"C{count}": count for count in range(5)} | {
    "C5-C13": 5,
    "C14-C39": 14,
    "C40+": 40,
}
PRODUCT_LUMPS: CarbonRanges = {
    "Gas (C0 to C4)": 0,
    "Light tar (C5 to C13)": 5,
    "Heavy tar (C14 to C39)": 14,
    "Char (C40+)": 40,
}


class CarbonLumps:
    """The mass and the carbon number of each of `species`, those of `histories` by name.

    Attributes:
        masses: In u, with isotopes.
        carbon_counts: The number of carbon atoms.
    """

    def __init__(self, histories: Sequence[History], species: Mapping[str, Species]) -> None:
        self.carbon_counts = {name: one.composition["C"] for name, one in species.items()}
        self.masses: dict[str, float] = {}
        for history in histories:
            masses, tracker = atomic_masses[history.numbers], history.species_tracker
            if history.isotopes is not None:
                masses = np.where(history.isotopes, history.isotopes, masses)
            products = (molecule for event in tracker.timeline for molecule in event.products)
            for molecule in (*tracker.initial_molecules, *products):
                if molecule.name not in self.masses:
                    self.masses[molecule.name] = float(masses[list(molecule.atoms)].sum())

    def compute_fractions(
        self, populations: Populations, times: np.ndarray, ranges: CarbonRanges = CARBON_CLASSES
    ) -> dict[str, np.ndarray]:
        """Return the fraction of the mass of `populations` in each of `ranges`, at `times`."""
        changes = np.zeros((len(ranges), len(times) + 1))
        lower_bounds = list(ranges.values())
        for name, (change_times, counts) in populations.steps.items():
            range_index = bisect_right(lower_bounds, self.carbon_counts[name]) - 1
            rows = np.append(0, np.searchsorted(times, change_times))
            np.add.at(changes[range_index], rows, self.masses[name] * np.diff(counts, prepend=0))
        masses = abs(changes[:, :-1].cumsum(axis=1).round(6))
        totals = masses.sum(axis=0)  # which vary if atoms are inserted or deleted
        return dict(zip(ranges, (masses / np.where(totals, totals, 1)).round(9), strict=True))

    def compute_distribution(self, counts: Mapping[str, int]) -> dict[int, float]:
        """Return the mass fraction of each carbon number, for `counts` of molecules by name."""
        masses: dict[int, float] = defaultdict(float)
        for name, count in counts.items():
            masses[self.carbon_counts[name]] += count * self.masses[name]
        total = sum(masses.values())
        return {number: masses[number] / total for number in sorted(masses)}
