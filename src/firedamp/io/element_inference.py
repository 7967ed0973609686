"""Inferring each atom's element: from its symbol, from a type map, or from its mass."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from ase.data import atomic_masses, atomic_numbers, chemical_symbols

from firedamp.io.frames import ELEMENT, MASS, SPECIES, TYPE, LabelColumns
from firedamp.io.tokenizer import decode_token, encode_tokens
from firedamp.utils.errors import InputError

_NUMBER_BY_SYMBOL = {**atomic_numbers, "D": 1, "T": 1, "X": 0}  # 0 means unknown
_REFERENCE_MASSES = np.array([*atomic_masses[1:99], 2.014, 3.016])  # amu; then D and T
_REFERENCE_NUMBERS = np.array([*range(1, 99), 1, 1])
_MASS_TOLERANCE = 0.015  # amu; 14.0 is nitrogen, but a united-atom CH2 at 14.027 is not
_MAX_LISTED_TYPES = 20

_SYMBOL_BITS = encode_tokens(np.array(chemical_symbols[1:], "S")).view(np.int64)
_SORTED_SYMBOL_BITS, _NUMBERS_IN_BIT_ORDER = np.sort(_SYMBOL_BITS), _SYMBOL_BITS.argsort() + 1


class TypeMap(NamedTuple):
    """The parameter `elements` as atomic numbers. One of the two fields is empty."""

    in_order: list[int]  # from "C,H,O"
    by_name: dict[str, int]  # from "c3=C,hc=H"


class ElementAssignment(NamedTuple):
    """The result of `infer_elements`."""

    numbers: np.ndarray  # [atom] atomic numbers
    types: np.ndarray | None = None  # [atom]; only if a list gave the elements, to validate it
    warning: str | None = None


def parse_type_map(elements: str | Sequence[str]) -> TypeMap:
    """Parse "C,H,O", the elements of the types in order, or "c3=C,hc=H", those of named types."""
    text = elements if isinstance(elements, str) else ",".join(map(str, elements))
    entries = re.findall(r"""[^\s,;"'\[\]]+""", re.sub(r"\s*[=:]\s*", "=", text))
    pairs = [entry.rpartition("=") for entry in entries]
    numbers = [_NUMBER_BY_SYMBOL.get(symbol.capitalize(), 0) for *_, symbol in pairs]
    names = [name for name, *_ in pairs]
    if not entries or not all(numbers) or any(names) != all(names):
        raise InputError(
            f"`elements` {text!r} is not a list of element symbols. Give one for each atom type, "
            "in order, as in C,H,O; or name every type, as in 1=C,2=H,5=O."
        )
    if not names[0]:
        return TypeMap(numbers, {})
    tokens = [decode_token(value) for value in encode_tokens(np.char.encode(names, "utf-8"))]
    by_name = dict(zip(tokens, numbers, strict=True))
    if [by_name[token] for token in tokens] != numbers:
        raise InputError(
            f"`elements` {text!r} gives two elements to one type. "
            "Types are distinguished by their first six characters."
        )
    return TypeMap([], by_name)


def find_exact_symbols(tokens: np.ndarray) -> np.ndarray | None:
    """Return [atom] atomic numbers if all [atom] `tokens` are correctly spelled symbols."""
    bits = tokens.view(np.int64)
    indices = _SORTED_SYMBOL_BITS[:-1].searchsorted(bits)
    is_match = _SORTED_SYMBOL_BITS[indices].tobytes() == bits.tobytes()
    return _NUMBERS_IN_BIT_ORDER[indices] if is_match else None


def infer_elements(
    labels: LabelColumns, atom_count: int, type_map: TypeMap | None, source: str
) -> ElementAssignment:
    """Return each atom's element, or raise `InputError` if the input does not determine them.

    A map by name takes precedence, then the file's symbols, then a list of elements, then masses.

    Args:
        labels: A record's labels, with at most one column of types.
        atom_count: The length of each label column.
        type_map: The parsed parameter `elements`, if it was provided.
        source: The name of the file or frame, for messages.
    """
    types = labels.get(TYPE, labels.get(SPECIES))
    if types is None and ELEMENT in labels and not _are_integers(labels[ELEMENT]):
        types = labels[ELEMENT]
    stated = _find_stated_numbers(labels, has_type_map=type_map is not None)
    by_mass = _map_labels(labels[MASS], _match_mass) if MASS in labels else np.zeros(1)
    if stated is not None and by_mass.all():
        stated = _resolve_atom_names(stated, by_mass)
    if stated is not None and not (type_map and type_map.by_name and types is not None):
        if type_map is None or not _contradicts_symbols(type_map, stated, labels.get(TYPE)):
            return ElementAssignment(stated)
        warning = f"{source} names its elements, so `elements` was not used."
        return ElementAssignment(stated, warning=warning)
    if by_mass.all() and (type_map is None or types is None):
        warning = f"The elements in {source} were inferred from their masses."
        return ElementAssignment(by_mass, warning=warning)
    if type_map is None or (types is None and len(type_map.in_order) != 1):
        raise InputError(_describe_missing_elements(types, source))
    types = np.ones(atom_count) if types is None else types
    numbers = _apply_type_map(types, type_map)
    if stated is not None and numbers.any():  # a map by name need only correct some labels
        numbers = np.where(numbers, numbers, stated)
    if not numbers.all():
        raise InputError(
            f"{source} has the atom types {_format_types(types)}, and `elements` gives no element "
            f"for {_format_types(types[numbers == 0])}. Give one for each type, as in "
            f"{_format_example(types)}."
        )
    if by_mass.all() and not np.array_equal(by_mass, numbers):
        atom = np.flatnonzero(by_mass != numbers)[0]
        raise InputError(
            f"`elements` makes type {decode_token(types[atom])} {chemical_symbols[numbers[atom]]}, "
            f"but in {source} it has the mass of {chemical_symbols[by_mass[atom]]}. "
            "Omit `elements`."
        )
    return ElementAssignment(numbers, None if type_map.by_name else types.astype(np.int64))


def _find_stated_numbers(labels: LabelColumns, *, has_type_map: bool) -> np.ndarray | None:
    """Return [atom] atomic numbers from the first column that names every atom's element."""
    for role in ELEMENT, SPECIES, TYPE:
        if role not in labels:
            continue
        values = labels[role]
        if not _are_integers(values):
            numbers = _map_labels(values, _parse_type_name if role == TYPE else _parse_symbol)
        elif role == ELEMENT or (
            role == SPECIES and not has_type_map and _are_atomic_numbers(values)
        ):
            numbers = np.where(values < len(chemical_symbols), values, 0).astype(np.int64)
        else:
            continue
        if numbers.all() and (
            role == TYPE or not _are_placeholders(numbers, labels, has_type_map=has_type_map)
        ):
            return numbers
    return None


def _resolve_atom_names(stated: np.ndarray, numbers_by_mass: np.ndarray) -> np.ndarray:
    """Read a label such as CA as its first letter where the atom has that element's mass."""
    initials = np.array([atomic_numbers.get(symbol[0], 0) for symbol in chemical_symbols])
    return np.where(initials[stated] == numbers_by_mass, numbers_by_mass, stated)


def _are_placeholders(numbers: np.ndarray, labels: LabelColumns, *, has_type_map: bool) -> bool:
    """Without a list of elements, LAMMPS writes C for every type, and ASE writes H, He, Li, …"""
    if (numbers == 6).all():
        columns = (labels[role] for role in (TYPE, MASS) if role in labels)
        has_several_types = any(len(_list_unique_tokens(column)) > 1 for column in columns)
        return has_several_types or (has_type_map and TYPE in labels)
    return TYPE in labels and 2 in numbers and np.array_equal(numbers, labels[TYPE])


def _contradicts_symbols(type_map: TypeMap, stated: np.ndarray, types: np.ndarray | None) -> bool:
    if types is None or not _are_integers(types):
        return not np.isin(stated, type_map.in_order).all()
    return not np.array_equal(_apply_type_map(types, type_map), stated)


def _are_atomic_numbers(values: np.ndarray) -> bool:
    """Types count up from 0 or 1, whereas atomic numbers such as 1, 6 and 8 skip 2 to 4."""
    return values.max() > 4 and not np.isin(values, (0, 2, 3, 4)).any()


def _parse_type_name(token: float) -> int:
    """Match case-sensitively: a force field's `ca` and `HO` are not calcium and holmium."""
    return _NUMBER_BY_SYMBOL.get(decode_token(token).rstrip("0123456789_"), 0)


def _parse_symbol(token: float) -> int:
    symbol = decode_token(token).strip("\"'").rstrip("0123456789_+-").capitalize()
    return _NUMBER_BY_SYMBOL.get(symbol, 0)


def _match_mass(mass: float) -> int:
    """Return the atomic number for `mass` in amu, exact or rounded to one decimal, or 0."""
    rounded_errors = abs(_REFERENCE_MASSES.round(1) - mass) + _MASS_TOLERANCE / 2
    errors = np.minimum(abs(_REFERENCE_MASSES - mass), rounded_errors)
    return int(_REFERENCE_NUMBERS[errors.argmin()]) if errors.min() < _MASS_TOLERANCE else 0


def _apply_type_map(types: np.ndarray, type_map: TypeMap) -> np.ndarray:
    """Return [atom] atomic numbers, with 0 for a type that the map lacks."""
    first_type = 0 if (types == 0).any() else 1
    number_by_type = type_map.by_name or {
        str(atom_type): number for atom_type, number in enumerate(type_map.in_order, first_type)
    }
    return _map_labels(types, lambda token: number_by_type.get(decode_token(token), 0))


def _map_labels(values: np.ndarray, get_number: Callable[[float], int]) -> np.ndarray:
    """Apply `get_number` once for each distinct bit pattern, since words are NaNs."""
    bits, inverse = np.unique(values.view(np.int64), return_inverse=True)
    return np.array([get_number(value) for value in bits.view(np.float64)])[inverse]


def _are_integers(values: np.ndarray) -> bool:
    return bool(((values >= 0) & (values < 2**31) & (values == values.round())).all())


def _list_unique_tokens(values: np.ndarray) -> list[str]:
    return [decode_token(value) for value in np.unique(values.view(np.int64)).view(np.float64)]


def _format_types(values: np.ndarray) -> str:
    tokens = _list_unique_tokens(values)
    suffix = ", …" if len(tokens) > _MAX_LISTED_TYPES else ""
    return ", ".join(tokens[:_MAX_LISTED_TYPES]) + suffix


def _format_example(types: np.ndarray) -> str:
    if _are_integers(types):
        return '`elements="C,H,O"` for the types 1, 2 and 3'
    return f'`elements="{_list_unique_tokens(types)[0]}=C,…"`'


def _describe_missing_elements(types: np.ndarray | None, source: str) -> str:
    if types is None:
        return (
            f"{source} gives neither types nor elements. Write it again with a column for either; "
            "or, if all its atoms are of one element, name that with `elements`."
        )
    return (
        f"{source} has the atom types {_format_types(types)}, which do not all name elements. "
        f"Give the element of each type, as in {_format_example(types)}."
    )
