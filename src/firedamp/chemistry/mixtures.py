"""Parsing a mixture's composition into integer counts of molecules."""

import math
import re
import unicodedata
from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal

from rdkit import Chem, rdBase

from firedamp.chemistry.defaults import DEFAULT_ATOM_COUNT, DEFAULT_MIXTURE
from firedamp.chemistry.species import Species, get_species_by_name
from firedamp.chemistry.species_parser import parse_species
from firedamp.utils.errors import InputError

MAX_ATOM_COUNT = 10_000_000
AIR_NITROGEN_RATIO = 3.76  # N2 molecules for each O2
_MAX_SIZE_ADJUSTMENT = 0.05  # relative
_NO_NAMES: Mapping[str, Species] = MappingProxyType({})

type Mixture = dict[Species, int]  # the number of molecules
type _Amounts = dict[Species, float]
type _Notation = Literal["names", "proportions", "counts"]

_PLUS = re.compile(r"\+(?![^\[]*\])")  # one within brackets is a charge
_NUMBER = r"(?P<amount>-?(?:\d+\.?\d*|\.\d+))"
_AMOUNT_FIRST = re.compile(rf"{_NUMBER}\s*(?:[*×]|x\s)?\s*(?P<name>[^\d._\s-].*|(?<=\s).+)")
_LOCANTS = re.compile(r"\d(,\d)+-")  # as in 1,3-butadiene
_AMOUNT_LAST = re.compile(rf"(?P<name>[^:]+?)\s*:\s*{_NUMBER}")  # as in Cantera
_FUEL_IN_AIR = re.compile(r"(?P<fuel>.+?)(\s+in\s+|\s*[+/]\s*)air", re.IGNORECASE)


def make_mixture(
    text: str | None,
    phi: float | None = None,
    atoms: int | None = None,
    diluent: str | None = None,
    default_atoms: int = DEFAULT_ATOM_COUNT,
    extra_names: Mapping[str, Species] = _NO_NAMES,
) -> Mixture:
    """Return the number of molecules of each species.

    Args:
        text: Such as "100 CH4 + 200 O2" or "CH4:1, O2:2"; None for the default. Integers before
            the names are counts, unless `phi` or `atoms` scales them. The name of one fuel implies
            `phi` = 1. "CH4 in air", "CH4 + air" and "CH4/air" are the fuel with `diluent` "air".
        phi: The equivalence ratio. With it, `text` is the fuel and O2 is added.
        atoms: The approximate total number of atoms.
        diluent: Amounts per molecule of O2, such as "3.76 Ar". "air" is 3.76 N2.
        default_atoms: The value of `atoms` if it is None and `text` does not fix the size.
        extra_names: The species of other names that `text` and `diluent` may use, such as files'.

    Raises:
        InputError: A name is unknown or ambiguous, or a value is out of range.
    """
    if phi is not None and not 0 < phi < math.inf:
        raise InputError(f"`phi` must be above zero and finite, not {phi}.")
    if atoms is not None and not 2 <= atoms <= MAX_ATOM_COUNT:
        raise InputError(f"`atoms` must be from 2 to {MAX_ATOM_COUNT:,}, not {atoms}.")
    if text is None:
        text = DEFAULT_MIXTURE if phi is None else "CH4"
    is_air = diluent is not None and diluent.strip().lower() == "air"
    if is_air:
        diluent = None
    if in_air := _FUEL_IN_AIR.fullmatch(text.strip()):
        text, is_air = in_air["fuel"], True
    if is_air:
        diluent = " + ".join(filter(None, [f"{AIR_NITROGEN_RATIO} N2", diluent]))
    amounts, notation = parse_amounts(text, extra_names)
    if is_air and phi is None and not _get_oxygen_amount(amounts):
        phi = 1.0
    is_single_name = notation == "names" and len(amounts) == 1
    if phi is None and is_single_name and _compute_oxygen_demand(amounts) > 0:
        phi = 1.0
    if phi is not None or notation != "counts":
        atoms = atoms or default_atoms
    if phi is not None:
        amounts = _add_oxygen(amounts, phi)
    if diluent is not None:
        amounts = _add_diluent(amounts, diluent, extra_names, round_amounts=atoms is None)
    return _round_to_counts(amounts, atoms)


def count_atoms(mixture: Mixture) -> int:
    """Return the total number of atoms."""
    return sum(count * species.composition.total() for species, count in mixture.items())


def describe_mixture(mixture: Mixture) -> str:
    """Return text for display, such as "100 CH4 + 200 O2"."""
    return " + ".join(f"{count} {species.name}" for species, count in mixture.items())


def serialize_mixture(mixture: Mixture) -> str:
    """Return text that `make_mixture` parses as exactly `mixture`.

    The SMILES strings have explicit hydrogen counts, since N for NH3 would be read as the atom.
    """
    with rdBase.BlockLogs():  # RDKit warns of an isolated hydrogen atom
        molecules = [Chem.MolFromSmiles(species.smiles) for species in mixture]
    names = (Chem.MolToSmiles(molecule, allHsExplicit=True) for molecule in molecules)
    return " + ".join(f"{n} {name}" for n, name in zip(mixture.values(), names, strict=True))


def scale_mixture(mixture: Mixture, atom_count: int) -> Mixture:
    """Return `mixture` scaled to about `atom_count` atoms, with at least one of each molecule."""
    scale = atom_count / count_atoms(mixture)
    return {species: max(round(count * scale), 1) for species, count in mixture.items()}


def _normalize_text(text: str) -> str:
    """Replace subscript digits, and the commas of locants, which would separate terms."""
    text = unicodedata.normalize("NFKC", text).strip()
    return _LOCANTS.sub(lambda match: match[0].replace(",", "_"), text)


def parse_amounts(
    text: str, extra_names: Mapping[str, Species] = _NO_NAMES
) -> tuple[_Amounts, _Notation]:
    """Return the amount of each species in `text`, and how the amounts are written."""
    text = _normalize_text(text)
    if re.search(r"(^|[\s+:])\d+,\d", text):
        raise InputError(f"Write the amounts in {text!r} with a decimal point and without commas.")
    amounts: _Amounts = {}
    matched_patterns = set()
    for term in (part.strip() for chunk in _PLUS.split(text) for part in re.split("[,;]", chunk)):
        match = _AMOUNT_FIRST.fullmatch(term) or _AMOUNT_LAST.fullmatch(term)
        amount, name = (float(match["amount"]), match["name"].strip()) if match else (1.0, term)
        if match:
            matched_patterns.add(match.re)
        if not name or re.fullmatch(r"[1-9]\d*", name):
            raise InputError(
                f'A molecule is missing in {text!r}. Write it like "{DEFAULT_MIXTURE}".'
            )
        if not 0 < amount <= MAX_ATOM_COUNT:
            raise InputError(
                f"The amount of {name} must be above 0 and at most {MAX_ATOM_COUNT:,}, "
                f"not {amount:,.10g}."
            )
        species = extra_names.get(name) or parse_species(name)
        amounts[species] = amounts.get(species, 0.0) + amount
    if _AMOUNT_FIRST in matched_patterns and all(a.is_integer() for a in amounts.values()):
        return amounts, "counts"
    return amounts, "proportions" if matched_patterns else "names"


def _compute_oxygen_demand(amounts: _Amounts) -> float:
    return sum(amount * species.oxygen_demand for species, amount in amounts.items())


def _get_oxygen_amount(amounts: _Amounts) -> float:
    return sum(amount for species, amount in amounts.items() if species.name == "O2")


def _add_oxygen(fuel: _Amounts, phi: float) -> _Amounts:
    if _get_oxygen_amount(fuel):
        raise InputError("`phi` adds the O2 itself. Give the fuel alone, or omit `phi`.")
    if _compute_oxygen_demand(fuel) <= 0:
        names = " + ".join(species.name for species in fuel)
        raise InputError(f"`phi` needs a fuel, and {names} consumes no oxygen.")
    return fuel | {get_species_by_name()["O2"]: _compute_oxygen_demand(fuel) / phi}


def _add_diluent(
    amounts: _Amounts, diluent: str, extra_names: Mapping[str, Species], *, round_amounts: bool
) -> _Amounts:
    oxygen_amount = _get_oxygen_amount(amounts)
    if not oxygen_amount:
        raise InputError(
            f"`diluent` is an amount per O2, and the mixture has no O2. Add {diluent!r} to the "
            "mixture itself."
        )
    diluted = dict(amounts)
    for species, ratio in parse_amounts(diluent, extra_names)[0].items():
        amount = max(round(ratio * oxygen_amount), 1) if round_amounts else ratio * oxygen_amount
        diluted[species] = diluted.get(species, 0) + amount
    return diluted


def _round_to_counts(amounts: _Amounts, atom_count: int | None) -> Mixture:
    """Scale `amounts` to about `atom_count` atoms; with None, they are counts already."""
    size = sum(amount * species.composition.total() for species, amount in amounts.items())
    if atom_count is None:
        if not 2 <= size <= MAX_ATOM_COUNT:
            raise InputError(
                f"A box holds 2 to {MAX_ATOM_COUNT:,} atoms, and this one has {size:,.0f}."
            )
        return {species: int(amount) for species, amount in amounts.items()}
    rarest = min(amounts, key=amounts.__getitem__)
    exact_count = amounts[rarest] * atom_count / size
    if not round(exact_count):
        raise InputError(
            f"{atom_count} atoms are too few to hold any {rarest.name} in these proportions. "
            f"Raise `atoms` to {math.ceil(size / amounts[rarest])} or more."
        )
    # A slightly different size keeps the exact ratio of the rarest species to the others.
    adjustment = round(exact_count) / exact_count
    if abs(adjustment - 1) >= _MAX_SIZE_ADJUSTMENT:
        adjustment = 1.0
    return {s: round(amount * adjustment * atom_count / size) for s, amount in amounts.items()}
