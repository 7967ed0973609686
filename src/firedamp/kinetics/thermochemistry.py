"""Thermochemistry for the hundreds of species of an MD run, without a quantum or model calculation.

It is the reference's, then a bundled table's, then NASA's, then an estimate.
"""

import csv
from collections import Counter
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ase.data import atomic_masses, atomic_numbers

from firedamp.chemistry.elements import VALENCES
from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import Species, identify_species, load_catalogue
from firedamp.chemistry.table_keys import load_table_keys
from firedamp.kinetics.enthalpy_corrections import count_features
from firedamp.kinetics.evaluated_data import NASA, load_species_entries, load_species_index
from firedamp.kinetics.nasa_polynomials import (
    MAX_TEMPERATURE,
    MID_TEMPERATURE,
    MIN_TEMPERATURE,
    convert_to_nasa7,
    create_polynomials,
)
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.species_matching import (
    STANDARD_TEMPERATURE,
    compute_translational_entropy,
    get_aliases,
    get_ground_state,
)
from firedamp.kinetics.spin import count_radical_sites
from firedamp.kinetics.structure_notation import is_hypervalent

ESTIMATE = "estimate"
TABLE_FILE = Path(__file__).with_name("computed_species.csv")  # benchmarks/thermochemistry_table.py
INCREMENTS_FILE = Path(__file__).with_name("bond_increments.csv")  # from the same script
J_PER_KMOL = 4.184e6  # in one kcal/mol
_ASSOCIATION_ENTROPY = -11.0  # in units of R, at 1 atm; H + O2 => HO2 has -10.9
_RIDGE = 0.3  # shrinks the increment of a rare bond type towards the mean bond


def get_thermochemistry(
    species: Species, reference: ReferenceMechanism | None, max_temperature: float = 0.0
) -> tuple[str, dict[str, Any]]:
    """Return the source and the NASA7 `thermo` entry of the ground state of `species`.

    Args:
        species: Any molecule.
        reference: The first source to try, if any.
        max_temperature: The temperature, in K, up to which the entry must behave physically.
    """
    if reference and (states := reference.species_index.find_states(species)):
        thermo = get_ground_state(states).thermo
        if thermo.s(STANDARD_TEMPERATURE) > 0:  # zero is a placeholder
            return reference.name, convert_to_nasa7(thermo, max_temperature)
    if result := _find_tabulated(species, max_temperature):
        return result
    if species.smiles and is_hypervalent(graph := MolecularGraph.from_key(species.key)):
        return ESTIMATE, _estimate_complex(graph)
    return ESTIMATE, load_bond_additivity().estimate(species)


def _find_tabulated(species: Species, max_temperature: float) -> tuple[str, dict[str, Any]] | None:
    """The table comes first, since it has a species of NASA's only where that is outdated."""
    if result := _load_computed_table().get(species.key):
        return result[0], convert_to_nasa7(create_polynomials(result[1]), max_temperature)
    if states := load_species_index(NASA).find_states(species):
        return NASA, convert_to_nasa7(get_ground_state(states).thermo, max_temperature)
    return None


@lru_cache(maxsize=20_000)
def compute_formation_enthalpy(species: Species) -> float:
    """Return the enthalpy of formation of `species` at 298 K, in kcal/mol.

    It is never the reference's, so that no measured rate constant depends on that.
    """
    _, thermo = get_thermochemistry(species, None)
    return create_polynomials(thermo).h(STANDARD_TEMPERATURE) / J_PER_KMOL


def _estimate_complex(graph: MolecularGraph) -> dict[str, Any]:
    """Return the sum of the fragments that keep to their valences, bound by no energy.

    Additivity would give every bond of H3O or CH5 its full strength, and make them the products.
    """
    import networkx as nx  # slow to import, and few runs have such a species

    network = nx.Graph(graph.bonds)

    def count_excess(atom: int) -> int:
        return network.degree[atom] - VALENCES.get(graph.numbers[atom], network.degree[atom])

    for atom in range(len(graph.numbers)):
        while count_excess(atom) > 0:  # bonds to heavier atoms are the weaker ones
            partner = max(network[atom], key=lambda a: (count_excess(a) > 0, graph.numbers[a]))
            network.remove_edge(atom, partner)
    fragments = [sorted(atoms) for atoms in nx.connected_components(network)]
    total = np.zeros((2, 7))
    for atoms in fragments:
        bonds = tuple((atoms.index(a), atoms.index(b)) for a, b in network.edges(atoms))
        fragment = identify_species(
            MolecularGraph(tuple(graph.numbers[atom] for atom in atoms), bonds)
        )
        total += get_thermochemistry(fragment, None)[1]["data"]
    total[:, -1] += _ASSOCIATION_ENTROPY * (len(fragments) - 1)
    return _create_entry(total)


@cache
def _load_computed_table() -> dict[str, tuple[str, dict[str, Any]]]:
    """Return the source and the entry of each species of `TABLE_FILE`, by canonical key."""
    with TABLE_FILE.open(encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    keys = load_table_keys([row[0] for row in rows])
    return {
        key: (f"firedamp's {level} table", _create_entry(np.array(coefficients, float)))
        for key, (_, level, *coefficients) in zip(keys, rows, strict=True)
    }


def _create_entry(coefficients: np.ndarray) -> dict[str, Any]:
    """Return the entry of the seven coefficients below 1000 K and the seven above."""
    ranges = [MIN_TEMPERATURE, MID_TEMPERATURE, MAX_TEMPERATURE]  # as NASA's molecules have
    return {
        "model": "NASA7",
        "temperature-ranges": ranges,
        "data": coefficients.reshape(2, 7).tolist(),
    }


def collect_additivity_examples() -> dict[Species, dict[str, Any]]:
    """Return the entries of the computed species and of NASA's that have a known structure.

    Carbenes and diradicals are left out, since their energies are not additive.
    """
    keys = dict.fromkeys([*load_catalogue(), *get_aliases(), *_load_computed_table()])
    species = (identify_species(MolecularGraph.from_key(key)) for key in keys)
    results = {one: _find_tabulated(one, 0.0) for one in species if count_radical_sites(one) < 2}
    return {one: result[1] for one, result in results.items() if result}


@cache
def load_bond_additivity() -> "BondAdditivity":
    """Return the bundled fit to `collect_additivity_examples()`."""
    with INCREMENTS_FILE.open(encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    return BondAdditivity([row[0] for row in rows], np.array([row[1:] for row in rows], float))


class BondAdditivity(NamedTuple):
    """Estimates NASA7 coefficients as those of the atoms plus increments for bonds and rings.

    Attributes:
        names: The features of a molecule, such as "bond C H 1".
        increments: [feature, 14] the coefficients below 1000 K, and then those above.
    """

    names: list[str]
    increments: np.ndarray

    @classmethod
    def fit_examples(cls, examples: Mapping[Species, dict[str, Any]]) -> "BondAdditivity":
        """Fit the increments to `examples`, which are Cantera `thermo` entries by species."""
        features = [_count_increments(species) for species in examples]
        binding = [
            np.ravel(entry["data"]) - _sum_atomic_coefficients(species)
            for species, entry in examples.items()
        ]
        names = sorted(set().union(*features))
        design = np.array([[counts[name] for name in names] for counts in features], float)
        normal = design.T @ design + _RIDGE * np.eye(len(names))
        return cls(names, np.linalg.solve(normal, design.T @ binding))

    def estimate(self, species: Species) -> dict[str, Any]:
        """Return the Cantera `thermo` entry of `species`."""
        counts = _count_increments(species)
        binding = [counts[name] for name in self.names] @ self.increments
        return _create_entry(_sum_atomic_coefficients(species) + binding)


@lru_cache(maxsize=20_000)
def _count_increments(species: Species) -> Counter[str]:
    """Count the features of `species`, and totals that stand in for those without examples."""
    if not species.smiles:
        return Counter(bond=species.composition.total() - 1)
    counts = Counter[str]()
    for name, count in count_features(species).items():
        category, *details = name.split()
        if category == "bond":
            counts.update({"bond": count, f"order {details[-1]}": count})
        elif category in ("ring", "aromatic"):
            counts["ring"] += count
        if category != "element":
            counts[name] = count
    return counts


def _sum_atomic_coefficients(species: Species) -> np.ndarray:
    return sum(
        (count * _get_atomic_coefficients(e) for e, count in species.composition.items()),
        np.zeros(14),
    )


@cache
def _get_atomic_coefficients(element: str) -> np.ndarray:
    for entry in load_species_entries(NASA):
        if entry.composition == {element: 1}:
            return np.roll(entry.thermo.coeffs[1:], 7)  # Cantera has the upper range first
    # An ideal gas of atoms with no enthalpy of formation.
    entropy = compute_translational_entropy(atomic_masses[atomic_numbers[element]])
    return np.tile([2.5, 0, 0, 0, 0, -2.5 * 298.15, entropy], 2)
