"""The results that pyrolysis and soot studies report, for each set of equal conditions."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.fuel_decay import (
    FuelDecay,
    compute_yields,
    fit_decay_arrhenius,
    is_pyrolysis,
)
from firedamp.analysis.largest_cluster import track_largest_cluster
from firedamp.analysis.lumps import CarbonLumps
from firedamp.analysis.replica_groups import ReplicaGroup
from firedamp.chemistry.species import Species

type Row = dict[str, Any]


class FuelConversion:
    """The decay of the fuel, its products' yields and carbon numbers, and the largest cluster.

    Args:
        histories: The runs.
        groups: The same, by their conditions. A single run is one group.
        species: All their species, by name.

    Attributes:
        is_pyrolysis: Whether no group has an oxidiser.
    """

    def __init__(
        self,
        histories: Sequence[History],
        groups: Sequence[ReplicaGroup],
        species: Mapping[str, Species],
    ) -> None:
        self._histories, self._groups, self._species = histories, groups, species
        self.is_pyrolysis = all(is_pyrolysis(g.runs[0], species, g.fuel) for g in groups)

    @cached_property
    def lumps(self) -> CarbonLumps:
        """The species' masses and carbon numbers."""
        return CarbonLumps(self._histories, self._species)

    @cached_property
    def has_carbon(self) -> bool:
        """Whether any species contains carbon."""
        return any(self.lumps.carbon_counts.values())

    @cached_property
    def clusters(self) -> list[list[Row]]:
        """The largest cluster over time, for each run; empty without carbon."""
        return [track_largest_cluster(run) for run in self._histories if self.has_carbon]

    @cached_property
    def yields(self) -> list[tuple[np.ndarray, dict[str, np.ndarray]]]:
        """The conversions and yields of each group, as from `compute_yields`."""
        return [compute_yields(group.fuel, group.runs) for group in self._groups]

    @cached_property
    def decay_rows(self) -> list[Row]:
        """The rows of decay.csv, one for each group; none if the time is unknown."""
        return [
            _describe_group(group) | decay.summarize()
            for group, decay in zip(self._groups, self._decays, strict=False)
        ]

    @cached_property
    def arrhenius_fit(self) -> dict[str, float] | None:
        """The fit of the first-order rate constants over temperature, if there is one."""
        return fit_decay_arrhenius(self._decays)

    def iterate_yield_rows(self) -> Iterator[Row]:
        """Yield the rows of yields.csv."""
        for group, (conversions, yields) in zip(self._groups, self.yields, strict=True):
            for name, values in yields.items():
                mass_ratio = self.lumps.masses[name] / self.lumps.masses[group.fuel]
                for conversion, value in zip(conversions.tolist(), values.tolist(), strict=True):
                    point = {"species": name, "conversion": conversion, "molar_yield": value}
                    yield _describe_group(group) | point | {"mass_yield": mass_ratio * value}

    def iterate_cluster_rows(self) -> Iterator[Row]:
        """Yield the rows of largest_cluster.csv."""
        time = {} if self._histories[0].has_time else {"time_ps": None}
        for run_number, rows in enumerate(self.clusters, 1):
            yield from (row | time | {"run": run_number} for row in rows)

    @cached_property
    def _decays(self) -> list[FuelDecay]:
        return [
            FuelDecay(group.fuel, [self._histories[i] for i in group.run_indices], group.runs)
            for group in self._groups
            if self._histories[0].has_time
        ]


def _describe_group(group: ReplicaGroup) -> Row:
    return {"group": group.label, "temperature_K": group.temperature}
