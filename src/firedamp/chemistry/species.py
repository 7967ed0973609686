"""Species and their conventional names. Isomers and isotopologues never share a name."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from ase.data import chemical_symbols

from firedamp.chemistry.elements import ELEMENTS
from firedamp.chemistry.graphs import (
    MolecularGraph,
    compute_canonical_key,
    compute_short_hash,
    format_condensed_formula,
    format_graph_formula,
    format_isotopic_formula,
    format_key_formula,
    format_lewis_smiles,
)
from firedamp.chemistry.structural_names import MAX_CONDENSED_LENGTH, format_structural_name
from firedamp.chemistry.table_keys import load_table_keys

HASH_SUFFIX = re.compile(r"-[0-9a-f]{8}\b")  # of a name that does not spell out its structure
_OXYGEN_DEMANDS = {chemical_symbols[z]: element.oxygen_demand for z, element in ELEMENTS.items()}


@dataclass(frozen=True)
class Species:
    """A molecular graph, with its names.

    Attributes:
        name: The unique name, such as CH2OH.
        formula: The Hill formula by element, so H2 for D2.
        smiles: One Lewis structure; empty for an oversized graph.
        other_names: The catalogue's synonyms, the preferred one first.
        key: The canonical key of its graph.
        has_isotopes: Whether any atom is isotopically labelled.
    """

    name: str
    formula: str
    smiles: str
    other_names: tuple[str, ...] = ()
    key: str = field(default="", compare=False)
    has_isotopes: bool = field(default=False, compare=False)

    @property
    def graph(self) -> MolecularGraph:
        """The graph, parsed from `smiles` on each access."""
        return MolecularGraph.from_smiles(self.smiles)

    @property
    def systematic_names(self) -> list[str]:
        """The formula with the hash of the graph, and the full condensed formula if it has one.

        Stored results may hold either in place of `name`.
        """
        if self.key.startswith(f"{self.formula}-"):  # oversized
            return [self.name]
        graph = MolecularGraph.from_key(self.key)
        condensed = format_condensed_formula(graph)
        return [_format_hashed_name(graph, self.key), *filter(None, [condensed])]

    @property
    def composition(self) -> Counter[str]:
        """The number of atoms by element symbol."""
        return Counter(_parse_formula(self.formula))

    @property
    def oxygen_demand(self) -> float:
        """The molecules of O2 that its complete oxidation to CO2, H2O and SO2 consumes."""
        return sum(_OXYGEN_DEMANDS.get(symbol, 0) * n for symbol, n in self.composition.items())


@lru_cache(maxsize=20_000)
def _parse_formula(formula: str) -> dict[str, int]:
    return {symbol: int(n or 1) for symbol, n in re.findall(r"([A-Z][a-z]?)(\d*)", formula)}


@cache
def load_catalogue() -> dict[str, Species]:
    """Return the species that have conventional names, by canonical key."""
    catalogue = {}
    with Path(__file__).with_name("catalogue.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for row, key in zip(rows, load_table_keys([row["smiles"] for row in rows]), strict=True):
        formula, other_names = format_key_formula(key), filter(None, row["other names"].split(";"))
        catalogue[key] = Species(row["name"], formula, row["smiles"], tuple(other_names), key)
    return catalogue


@cache
def get_species_by_name() -> dict[str, Species]:
    """Return the species of the catalogue, by each of their names."""
    return {name: s for s in load_catalogue().values() for name in (s.name, *s.other_names)}


def identify_species(graph: MolecularGraph) -> Species:
    """Return the species of the connected `graph`: the catalogue's, or one with a derived name."""
    if graph.is_oversized:  # and too large to cache
        key, formula = compute_canonical_key(graph), format_graph_formula(graph)
        return Species(key, formula, "", key=key, has_isotopes=bool(graph.isotopes))
    return _identify_small_species(graph)


@lru_cache(maxsize=20_000)
def _identify_small_species(graph: MolecularGraph) -> Species:
    key = compute_canonical_key(graph)
    return load_catalogue().get(key) or _create_species(key)


@lru_cache(maxsize=20_000)
def _create_species(key: str) -> Species:
    graph = MolecularGraph.from_key(key)
    name = _name_isotopologue(graph) if graph.isotopes else format_structural_name(graph)
    is_too_long = graph.isotopes and len(name or "") > MAX_CONDENSED_LENGTH
    if name is None or is_too_long or name in get_species_by_name():
        name = _format_hashed_name(graph, key)
    formula, smiles = format_graph_formula(graph), format_lewis_smiles(key)
    return Species(name, formula, smiles, key=key, has_isotopes=bool(graph.isotopes))


def _format_hashed_name(graph: MolecularGraph, key: str) -> str:
    return f"{format_isotopic_formula(graph.get_symbols())}-{compute_short_hash(key)}"


def find_species_by_systematic_name(species: Iterable[Species], name: str) -> Species | None:
    """Return the one of `species` that has `name` among its `systematic_names`, if any."""
    return next((one for one in species if name in one.systematic_names), None)


def _name_isotopologue(graph: MolecularGraph) -> str | None:
    """Return a name such as D2O, [13C]O2 or CH2DOH, or None if only a hash is unambiguous."""
    symbols, unlabelled = graph.get_symbols(), graph._replace(isotopes=())
    replacements = dict(zip(unlabelled.get_symbols(), symbols, strict=True))
    if len(replacements) == len(set(symbols)):  # one isotope of each element
        name = identify_species(unlabelled).name
        is_formula = all(symbol in name for symbol in replacements)
        if is_formula and not HASH_SUFFIX.search(name) and not re.search("[a-z]{3}", name):
            pattern = "|".join(sorted(replacements, key=len, reverse=True))
            return re.sub(pattern, lambda element: replacements[element[0]], name)
    if len(symbols) == 2:
        return format_isotopic_formula(symbols)
    return format_condensed_formula(graph)
