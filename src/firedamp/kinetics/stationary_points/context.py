"""The surface, level of theory and cache that all of one calculation's steps share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from ase.data import atomic_numbers

from firedamp.chemistry.graphs import MolecularGraph, compute_short_hash
from firedamp.chemistry.species import Species, identify_species
from firedamp.kinetics.defaults import DEFAULT_LEVEL, Level
from firedamp.kinetics.species_thermo import (
    SpeciesThermo,
    compute_species_thermo,
    find_evaluated_thermo,
)
from firedamp.kinetics.stationary_points.cache import ResultCache
from firedamp.kinetics.stationary_points.characterization import (
    UnboundSpeciesError,
    characterize_species,
)
from firedamp.kinetics.stationary_points.conformers import has_stereochemistry
from firedamp.kinetics.stationary_points.levels import check_molecule_size, parse_level
from firedamp.kinetics.stationary_points.point import StationaryPoint
from firedamp.kinetics.stationary_points.surface import (
    CalculatorSurface,
    ModelSurface,
    PotentialSurface,
)
from firedamp.kinetics.transport import TransportData, get_transport_data
from firedamp.potential import DEFAULT_MODEL
from firedamp.potential.model import Model, ModelSource, load_model
from firedamp.utils.calculators import load_calculator, resolve_reference
from firedamp.utils.errors import InputError

_H2_GEOMETRIES = np.array([[[0, 0, 0], [0, 0, length]] for length in (0.65, 0.95)])  # Å


class TheoryContext:
    """A potential energy surface, a level of theory for its energies, and a cache. It pickles.

    Methods take a species as a `Species` or a SMILES string, in which CO is methanol.

    Args:
        model: The potential. None selects the default.
        calculator: An ASE calculator as "MODULE:NAME", which replaces `model`.
        level: "model", or "dft" or "ccsd(t)" for single-point energies on the surface's geometries.
        cache_directory: Where results are stored. None keeps them in memory only.

    Attributes:
        model: The loaded model; None with a calculator.
    """

    def __init__(
        self,
        model: ModelSource = None,
        *,
        calculator: str | None = None,
        level: Level = DEFAULT_LEVEL,
        cache_directory: Path | str | None = None,
    ) -> None:
        if calculator and model not in (None, DEFAULT_MODEL):
            raise InputError("Give `model` or `calculator`, not both.")
        self.model: Model | None = None if calculator else load_model(model)
        self.calculator = calculator and resolve_reference(calculator, Path.cwd())
        self.level = parse_level(level)
        self.cache_directory = Path(cache_directory).absolute() if cache_directory else None

    def __getstate__(self) -> dict[str, Any]:
        names = "model", "calculator", "level", "cache_directory"
        return {name: getattr(self, name) for name in names}

    def with_level(self, level: Level) -> "TheoryContext":
        """Return a context with the same surface and cache directory, at another `level`."""
        context = TheoryContext(
            self.model,
            calculator=self.calculator,
            level=level,
            cache_directory=self.cache_directory,
        )
        context.surface, context.surface_cache = self.surface, self.surface_cache
        return context

    @cached_property
    def surface(self) -> PotentialSurface:
        """The surface of all geometries, frequencies and rotor scans, at every level."""
        if self.model:
            return ModelSurface(self.model)
        reference = str(self.calculator)
        source_file = Path(reference.rpartition(":")[0])  # an edit of it must invalidate the cache
        source = source_file.read_bytes().hex() if source_file.is_file() else ""
        surface = CalculatorSurface(load_calculator(reference), "")
        # New weights or another version of its package change the energies of H2.
        energies, _ = surface.evaluate(np.array([1, 1]), _H2_GEOMETRIES)
        surface.identity = compute_short_hash(f"{reference}{source}{energies.round(4).tolist()}")
        return surface

    @cached_property
    def cache(self) -> ResultCache:
        """The cache of results that depend on the surface and on the level."""
        return ResultCache(self.cache_directory, (self.surface.identity, self.level))

    @cached_property
    def surface_cache(self) -> ResultCache:
        """The cache of results that depend on the surface alone, which all levels share."""
        return ResultCache(self.cache_directory, self.surface.identity)

    def check_molecule(self, numbers: Sequence[int], name: str) -> None:
        """Raise `InputError` if the molecule `name` is beyond the surface or the level.

        It computes nothing, so call it before any work. `numbers` are the atomic numbers.
        """
        self.surface.check_elements(np.array(numbers))
        check_molecule_size(self.level, numbers, name)

    def check_species(self, species: Species) -> None:
        """Apply `check_molecule` to `species`."""
        numbers = [atomic_numbers[symbol] for symbol in species.composition.elements()]
        self.check_molecule(numbers, species.name)
        if not species.smiles or species.graph.is_oversized:
            raise InputError(f"{species.name} has too many rings for a conformer search.")

    def get_minimum(self, species: Species | str) -> StationaryPoint:
        """Return the lowest conformer of `species`, with the surface's own energy.

        Raises:
            InputError: The surface does not cover one of its elements.
            UnboundSpeciesError: It is not a minimum of the surface.
        """
        resolved = resolve_species(species)
        key = "minimum", resolved.smiles if has_stereochemistry(resolved) else resolved.key

        def find_minimum() -> StationaryPoint | str:
            try:
                return characterize_species(self.surface, resolved)
            except UnboundSpeciesError as error:
                return str(error)  # cached too, since searches for wells ask repeatedly

        result = self.surface_cache.get_or_compute(key, find_minimum)
        if isinstance(result, str):
            raise UnboundSpeciesError(result)
        return result

    def get_species(self, species: Species | str) -> StationaryPoint:
        """Return `get_minimum(species)` with the energy of this context's level."""
        self.check_species(resolve_species(species))
        return self.correct_energy(self.get_minimum(species))

    def correct_energy(self, point: StationaryPoint) -> StationaryPoint:
        """Return `point` with the energy of this context's level.

        A saddle point keeps its multiplicity. A minimum takes the lowest state, as labels do.

        Raises:
            InputError: `point` is too large for the level.
            CalculationError: The electronic structure calculation did not converge.
        """
        if self.level in (point.level, "model"):
            return point
        self.check_molecule(point.numbers.tolist(), point.atoms.get_chemical_formula())
        # These modules need PySCF, which is optional.
        from firedamp.kinetics.stationary_points import coupled_cluster, density_functional

        compute_energy = (
            density_functional.compute_dft_energy
            if self.level == "dft"
            else coupled_cluster.compute_coupled_cluster_energy
        )
        multiplicity = point.multiplicity if point.reacting_bonds else None
        key = "energy", point.numbers, point.positions.round(4) + 0.0, multiplicity
        energy = self.cache.get_or_compute(key, lambda: compute_energy(point.atoms, multiplicity))
        return replace(point, energy=energy, level=self.level)

    def get_thermo(self, species: Species | str, *, use_evaluated: bool = True) -> SpeciesThermo:
        """Return the NASA polynomials of `species`.

        With `use_evaluated` they are published data if there are any, which need no surface.
        Otherwise they are computed at this context's level, with the errors of `get_species`.
        """
        resolved = resolve_species(species)
        if use_evaluated and (thermo := find_evaluated_thermo(resolved)):
            return thermo
        # Not on disk: it takes milliseconds, and must follow the bundled corrections.
        return self._memory_cache.get_or_compute(
            resolved.smiles, lambda: compute_species_thermo(self, resolved)
        )

    def get_transport(self, species: Species | str) -> TransportData:
        """Return the Lennard-Jones data of `species`, which need no surface."""
        return get_transport_data(resolve_species(species))

    @cached_property
    def _memory_cache(self) -> ResultCache:
        return ResultCache(None)


@lru_cache(maxsize=20_000)
def resolve_species(species: Species | str) -> Species:
    """Return `species`, or the species of that valid SMILES string, without stereochemistry."""
    if isinstance(species, Species):
        return species
    return identify_species(MolecularGraph.from_smiles(species))
