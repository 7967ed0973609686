"""Find the structure of each species of a mechanism, which itself states only compositions.

The evidence is used in this order: a stated SMILES, InChI or adjacency list; a name that spells
out a structure; the formula together with the enthalpy of formation.
"""

import csv
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import cantera as ct

from firedamp.chemistry.graphs import (
    format_hill_formula,
    format_key_formula,
)
from firedamp.chemistry.species import Species, load_catalogue
from firedamp.chemistry.table_keys import load_table_keys
from firedamp.kinetics.structure_notation import (
    parse_adjacency_list,
    parse_condensed_formula,
    parse_identifier,
)

STANDARD_TEMPERATURE = 298.15  # K
_ENTHALPY_TOLERANCE = 10.0  # kJ/mol; the usual spread between thermochemical databases
_RMG_INDEX = re.compile(r"\(\d+\)$")
# An electronic or vibrational state, as in CH2(S), OH*, OHV, O(1D) and N2(V1).
_STATE_SUFFIX = re.compile(r"(\(([ST]|V\d*|\d[A-Z]\w*)\)|\*|V)$")
_STEREO_PREFIX = re.compile(r"^(CIS|TRANS|[CT])-?(?=[HNO])")


@cache
def _read_alias_table() -> dict[str, dict[str, str]]:
    with Path(__file__).with_name("aliases.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(line for line in file if not line.startswith("#")))
    return dict(zip(load_table_keys([row["smiles"] for row in rows]), rows, strict=True))


def get_aliases() -> dict[str, list[str]]:
    """Return the names that mechanisms use, by canonical key."""
    return {
        key: row["names"].split(";") if row["names"] else []
        for key, row in _read_alias_table().items()
    }


@cache
def _index_names() -> dict[tuple[str, str], set[str]]:
    """Return canonical keys by Hill formula and normalised name."""
    index = defaultdict(set)
    conventional = [(key, [s.name, *s.other_names]) for key, s in load_catalogue().items()]
    for key, names in [*conventional, *get_aliases().items()]:
        hill = format_key_formula(key)
        for name in names:
            index[hill, _normalize_name(name)].add(key)
    return dict(index)


@cache
def _index_enthalpies() -> dict[str, dict[str, float]]:
    """Return enthalpies of formation at 298 K, in kJ/mol, by Hill formula and canonical key."""
    index: dict[str, dict[str, float]] = defaultdict(dict)
    for key, row in _read_alias_table().items():
        if row["enthalpy_298_kJ_mol"]:
            index[format_key_formula(key)][key] = float(row["enthalpy_298_kJ_mol"])
    return dict(index)


class SpeciesIndex:
    """The gas-phase species of a mechanism, by structure.

    Args:
        entries: The mechanism's species.
        adjacency_lists: RMG adjacency lists by species name.
    """

    def __init__(
        self, entries: Iterable[ct.Species], adjacency_lists: Mapping[str, str] | None = None
    ) -> None:
        self._adjacency_lists = adjacency_lists or {}
        self._entries: dict[str, list[ct.Species]] = defaultdict(list)  # by Hill formula
        self._keys: dict[str, dict[str, set[str]]] = {}  # by Hill formula and entry name
        for entry in entries:
            if all(count > 0 and count % 1 == 0 for count in entry.composition.values()):
                self._entries[_get_formula(entry)].append(entry)

    def find_states(self, species: Species) -> list[ct.Species]:
        """Return the entries with the graph of `species`: its electronic states and conformers."""
        keys = self._get_keys(species.formula)
        return [e for e in self._entries[species.formula] if keys.get(e.name) == {species.key}]

    def find_candidates(self, species: Species) -> list[str]:
        """Return the names of the entries that may or may not be an unmatched `species`."""
        if species.has_isotopes or self.find_states(species):
            return []
        keys = self._get_keys(species.formula)
        return [name for name in keys if not keys[name] or species.key in keys[name]]

    def _get_keys(self, hill: str) -> dict[str, set[str]]:
        """Return the structures that each entry may have; an empty set stands for any."""
        if hill not in self._keys:
            entries = [entry for entry in self._entries[hill] if not _is_condensed(entry)]
            self._keys[hill] = self._assign_keys(entries, hill) if entries else {}
        return self._keys[hill]

    def _assign_keys(self, entries: list[ct.Species], hill: str) -> dict[str, set[str]]:
        if only_key := _get_only_structure(entries[0].composition):
            return {entry.name: only_key for entry in _select_states(entries, hill)}
        keys = {e.name: self._read_stated_keys(e) or _parse_name(e, hill) for e in entries}
        assigned = {
            key for entry_keys in keys.values() if len(entry_keys) == 1 for key in entry_keys
        }
        inferred = {
            entry.name: _infer_keys(entry, hill, keys[entry.name], assigned)
            for entry in entries
            if len(keys[entry.name]) != 1
        }
        claim_counts = Counter(key for entry_keys in inferred.values() for key in entry_keys)
        for name, entry_keys in inferred.items():
            is_contested = len(entry_keys) == 1 and claim_counts[min(entry_keys)] > 1
            keys[name] = set() if is_contested else entry_keys
        return keys

    def _read_stated_keys(self, entry: ct.Species) -> set[str]:
        fields = {str(name).lower(): value for name, value in entry.input_data.items()}
        composition = entry.composition
        adjacency_list = fields.get("adjacency-list", self._adjacency_lists.get(entry.name, ""))
        if keys := parse_adjacency_list(str(adjacency_list), composition):
            return keys
        notes = f"{fields.get('note', '')} {fields.get('thermo', {}).get('note', '')}"
        for text in fields.get("smiles", ""), fields.get("inchi", ""), entry.name, notes:
            words = re.sub(r"(?i)\b(smiles|inchi(?!=\d))\s*[=:]|[\"']", " ", str(text)).split()
            words = [_RMG_INDEX.sub("", word.rstrip(",;.")) for word in words]
            if keys := set().union(*(parse_identifier(word, composition) for word in words)):
                return keys
        return set()


def _get_formula(entry: ct.Species) -> str:
    return format_hill_formula(Counter({symbol: int(n) for symbol, n in entry.composition.items()}))


def _get_enthalpy(entry: ct.Species) -> float:
    """In kJ/mol, at 298 K."""
    return entry.thermo.h(STANDARD_TEMPERATURE) / 1e6


def get_ground_state(states: Iterable[ct.Species]) -> ct.Species:
    """Return the entry with the lowest enthalpy of formation."""
    return min(states, key=_get_enthalpy)


def compute_translational_entropy(mass: float) -> float:
    """Return the Sackur-Tetrode S/R at 1 K and 1 atm of a gas of `mass`, in g/mol."""
    return 1.5 * math.log(mass) - 1.1649


def _is_condensed(entry: ct.Species) -> bool:
    """A gas has at least its translational entropy. Zero is a placeholder for missing data."""
    entropy = entry.thermo.s(STANDARD_TEMPERATURE) / ct.gas_constant
    minimum = compute_translational_entropy(entry.molecular_weight)
    minimum += 2.5 * math.log(STANDARD_TEMPERATURE)
    is_labelled = re.search(r"(?i)\((L|LIQ|CR|GR|AQ)\)$", entry.name)
    return bool(is_labelled) or 0 < entropy < 0.9 * minimum


def _get_only_structure(composition: Mapping[str, float]) -> set[str]:
    """Return the key of a formula that has no isomers: a diatomic, or one atom with hydrogens."""
    symbols = [symbol for symbol, count in composition.items() for _ in range(int(count))]
    center, *others = sorted(symbols, key=lambda symbol: symbol == "H")
    if len(others) > 1 and set(others) != {"H"}:
        return set()
    return parse_identifier(f"[{center}]" + "".join(f"([{s}])" for s in others), composition)


def _select_states(entries: list[ct.Species], hill: str) -> list[ct.Species]:
    """Drop copies of the ground state under another name, such as tracers and inert stand-ins."""
    named = [entry for entry in entries if _normalize_name(entry.name) == hill.upper()]
    named = named or [e for e in entries if (hill, _normalize_name(e.name)) in _index_names()]
    if not named:
        return entries
    ground_state = get_ground_state(named)
    threshold = _get_enthalpy(ground_state) + 1.0
    return [e for e in entries if e is ground_state or _get_enthalpy(e) > threshold]


def _normalize_name(name: str) -> str:
    """Map nC3H7, N-C3H7, NXC3H7, C3H7-N, C3H7(N) and nC3H7(12) to NC3H7."""
    name = _RMG_INDEX.sub("", name).upper()
    name = re.sub(r"^(C\d+H\d+)(?:[-_]([A-Z])|\(([A-Z])\))$", r"\2\3\1", name)
    name = re.sub(r"^ISO-?(?=C\d)", "I", name)
    return re.sub(r"^([A-Z])[-_X](?=C\d)", r"\1", name)


def _parse_name(entry: ct.Species, hill: str) -> set[str]:
    """Return the structures that the name spells out. A Hill formula spells out none."""
    name = _normalize_name(entry.name)
    for spelling in name, _STATE_SUFFIX.sub("", name), _STEREO_PREFIX.sub("", name):
        if spelling == hill.upper():
            break
        keys = _index_names().get((hill, spelling))
        if keys := keys or parse_condensed_formula(spelling, entry.composition):
            return keys
    return set()


def _infer_keys(entry: ct.Species, hill: str, possible: set[str], assigned: set[str]) -> set[str]:
    """Return the isomers that the enthalpy allows, or the one that the formula usually means.

    Args:
        entry: A species whose name and notes leave its structure open.
        hill: Its Hill formula.
        possible: The keys that its name allows; empty for any.
        assigned: The keys of the entries whose structures are known.
    """
    enthalpies = _index_enthalpies().get(hill, {})
    errors = {key: abs(value - _get_enthalpy(entry)) for key, value in enthalpies.items()}
    keys = {key for key in possible or errors if errors.get(key, 0) <= _ENTHALPY_TOLERANCE}
    keys -= assigned
    if _normalize_name(entry.name) != hill.upper():
        return keys
    conventional = _index_names().get((hill, hill.upper()), set()) - assigned
    if _RMG_INDEX.search(entry.name):  # RMG gives any isomer its formula as a name
        return keys
    if keys and min(keys, key=lambda key: errors.get(key, 0)) not in conventional:
        return keys
    return conventional
