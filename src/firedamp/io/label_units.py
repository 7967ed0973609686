"""Units that a frame states in keys such as `energy_unit=hartree`, and conversion to eV and Å."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from ase import Atoms, units

from firedamp.io.label_keys import normalize_key
from firedamp.utils.errors import InputError


def _index_aliases(factors: Mapping[str, float]) -> dict[str, float]:
    return {alias: factor for aliases, factor in factors.items() for alias in aliases.split()}


_ENERGY_UNITS = _index_aliases(
    {
        "ev electronvolt electronvolts": 1.0,
        "mev": 1e-3,
        "hartree hartrees ha eh au": units.Hartree,
        "rydberg rydbergs ry ryd": units.Rydberg,
        "kcal/mol kcalmol kcal/mole": units.kcal / units.mol,
        "kj/mol kjmol kj/mole": units.kJ / units.mol,
    }
)
_LENGTH_UNITS = _index_aliases(
    {
        "angstrom angstroms angstroem ang angs angst aa a": 1.0,
        "bohr bohrs a0 au": units.Bohr,
        "nm nanometer nanometre": units.nm,
        "pm": 0.01,
    }
)
_PRESSURE_UNITS = {
    name: pascals * units.Pascal
    for name, pascals in _index_aliases(
        {"pa": 1, "kpa": 1e3, "mpa": 1e6, "gpa": 1e9, "bar": 1e5, "kbar kb": 1e8, "atm": 101325}
    ).items()
}


def _build_density_units(exponent: int) -> dict[str, float]:
    """Return every unit of energy / length ** `exponent`."""
    suffix = str(exponent) if exponent > 1 else ""
    return {"au": units.Hartree / units.Bohr**exponent} | {
        f"{energy_name}/{length_name}{suffix}": energy / length**exponent
        for energy_name, energy in _ENERGY_UNITS.items()
        for length_name, length in _LENGTH_UNITS.items()
    }


_UNITS = {
    "energy": _ENERGY_UNITS,
    "length": _LENGTH_UNITS,
    "force": _build_density_units(1),
    "stress": _build_density_units(3) | _PRESSURE_UNITS,
    "virial": _ENERGY_UNITS,
    "cell": _LENGTH_UNITS,
}
_EXAMPLES = {
    "energy": "eV, hartree, Ry, kcal/mol or kJ/mol",
    "length": "angstrom, bohr or nm",
    "force": "eV/angstrom, hartree/bohr or kcal/mol/angstrom",
    "stress": "eV/angstrom^3, hartree/bohr^3, GPa or kbar",
}
_EXAMPLES |= {"virial": _EXAMPLES["energy"], "cell": _EXAMPLES["length"]}
_LAMMPS_STYLES = {"metal": "eV eV/A", "real": "kcal/mol kcal/mol/A"}
_UNIT_KEY = re.compile(r"units?(?:of)?(?P<after>(?!cell).*)|(?P<before>.*?)units?")
_NAMED_UNIT = re.compile(r"""(\w+)['"]?\s*:\s*['"]?([^\s,;'"}]+)""")
_QUANTITY = re.compile(
    r"(?!.*weight)(?:(?P<virial>.*virial.*)|(?P<stress>.*stress.*)"
    r"|(?P<energy>.*energ.*|toten)|(?P<force>.*force.*))"
)
_SUBJECTS = {
    alias: quantity
    for quantity, aliases in {
        "length": "length lengths distance distances pos position positions "
        "coord coords coordinate coordinates geometry xyz",
        "cell": "cell lattice box",
        "energy": "e",
        "force": "f",
        "stress": "pressure",
    }.items()
    for alias in aliases.split()
}
# Words that are a unit wherever they stand in a comment; "a" or "bar" may be prose.
_BARE_UNIT = re.compile(
    r"(ha|eh|au|a\.u\.|ry|mev|nm)($|/)|hartree|rydberg|kcal|kj|bohr|[gm]pa$|kbar$", re.IGNORECASE
)


class _StatedUnit(NamedTuple):
    key: str
    text: str
    factor: float | None  # to eV and Å; None if the unit is not recognized


def convert_lengths(atoms: Atoms) -> Atoms:
    """Convert positions and cell to Å in place, and return `atoms`. Results are not converted."""
    if _has_unit_key(tuple(atoms.info)):
        _scale_geometry(atoms, _find_stated_units(atoms.info))
        _remove_unit_keys(atoms)
    return atoms


def convert_units(atoms: Atoms) -> None:
    """Convert lengths, energies, forces, stresses and virials to eV and Å, in place.

    The results must be in `atoms.info` and `atoms.arrays`. The keys that stated units are removed.

    Raises:
        InputError: A stated unit is unknown, or leaves the unit of another result ambiguous.
    """
    if not _has_unit_key(tuple(atoms.info)):
        return
    stated = _find_stated_units(atoms.info)
    for values in atoms.info, atoms.arrays:
        for key, value in values.items():
            match = _QUANTITY.fullmatch(normalize_key(key))
            if match and match.lastgroup and np.asarray(value).dtype.kind in "fi":
                values[key] = value * _get_result_factor(stated, match.lastgroup, key)
    _scale_geometry(atoms, stated)
    _remove_unit_keys(atoms)


def check_no_unassigned_unit(atoms: Atoms) -> None:
    """Reject a unit that `convert_units` could not assign to a value, as in `energy=-76.4 Ha`."""
    for key, value in atoms.info.items():
        if value is True:  # ASE's value for a word without "="
            word = key
        elif isinstance(value, str) and (subject := _get_subject(key)):
            word = "" if subject in map(normalize_key, atoms.info | atoms.arrays) else value
        else:
            continue
        if _BARE_UNIT.match(word):
            raise InputError(
                f"It states the unit {word}, but not for which values. State each unit by key, "
                "as in energy_unit=hartree force_unit=hartree/bohr length_unit=angstrom."
            )


@lru_cache(maxsize=1 << 10)
def _get_subject(key: str) -> str | None:
    """Return "energy" for `energy_unit`, "" for `units`, and None for a key that states no unit."""
    match = _UNIT_KEY.fullmatch(normalize_key(key))
    return match and (match["after"] or match["before"] or "")


@lru_cache(maxsize=1 << 8)
def _has_unit_key(keys: tuple[str, ...]) -> bool:
    return any(_get_subject(key) is not None for key in keys)


def _normalize_unit(text: str) -> str:
    """Spell "kcal mol-1 Å-1" and "kcal/(mol*Å)" as "kcal/mol/a", and "eV/Å³" as "ev/a3"."""
    text = unicodedata.normalize("NFKD", text.replace("⁻", "-")).encode("ascii", "ignore").decode()
    text = re.sub(r"[()^.]|\*\*", "", text.lower())
    text = re.sub(r"[\s*_]+([a-z]+0?)-(?:1|(3))", r"/\1\2", text)
    return re.sub(r"[\s_]", "", re.sub(r"[\s_]per[\s_]|\*", "/", text)).replace("atomicunits", "au")


def _get_stated_quantity(info: Mapping[str, Any], key: str) -> str | None:
    """Return the quantity in `_UNITS` whose unit `key` states, "" for all of them, or None."""
    subject = _get_subject(key) if isinstance(info[key], (str, dict)) else None
    if not subject:
        return subject
    if match := _QUANTITY.fullmatch(subject):
        return match.lastgroup
    if subject == "pressure" and subject in map(normalize_key, info):
        return None
    return _SUBJECTS.get(subject)


def _find_stated_units(info: Mapping[str, Any]) -> dict[str, _StatedUnit]:
    """Return the units by quantity. Those of a plain `units` key yield to specific keys."""
    general: dict[str, _StatedUnit] = {}
    specific: dict[str, _StatedUnit] = {}
    for key, text in info.items():
        if (quantity := _get_stated_quantity(info, key)) is None:
            continue
        if not quantity:
            general |= _parse_general_units(key, text)
            continue
        unit = _StatedUnit(key, text, _UNITS[quantity].get(_normalize_unit(str(text))))
        if (previous := specific.setdefault(quantity, unit)).factor != unit.factor:
            raise InputError(
                f"{previous.key}={previous.text} and {key}={text} state two units of {quantity}. "
                "Use one."
            )
    return general | specific


def _parse_general_units(key: str, text: str | dict[str, Any]) -> dict[str, _StatedUnit]:
    """Parse a key such as `units="hartree bohr"`, whose words are assigned by their dimension.

    `text` may also name the quantities, as a mapping or as in "energy: Ha, forces: Ha/bohr".
    """
    if isinstance(text, dict) or ":" in text:
        pairs = text.items() if isinstance(text, dict) else _NAMED_UNIT.findall(text)
        return _find_stated_units({f"{name}_unit": unit for name, unit in pairs})
    stated: dict[str, _StatedUnit] = {}
    for word in re.findall(r"[^\s,;]+", _LAMMPS_STYLES.get(text.lower(), text)):
        name = _normalize_unit(word)
        quantities = [quantity for quantity, known in _UNITS.items() if name in known]
        if name in ("au", "atomic"):  # programs that print results so often keep positions in Å
            stated |= {q: _StatedUnit(key, text, known["au"]) for q, known in _UNITS.items()}
            stated["length"] = _StatedUnit(key, text, None)
            del stated["cell"]
        elif quantities:
            stated[quantities[0]] = _StatedUnit(key, text, _UNITS[quantities[0]][name])
        elif name not in ("fs", "ps", "k", "amu", "ase", "and"):
            stated |= dict.fromkeys(("energy", "force", "stress"), _StatedUnit(key, text, None))
    return stated


def _get_factor(stated: Mapping[str, _StatedUnit], quantity: str) -> float:
    if quantity not in stated:
        return 1.0
    key, text, factor = stated[quantity]
    if factor is None:
        raise InputError(
            f"It states the unit {key}={text}, from which the unit of {quantity} is not clear. "
            f"Set {quantity}_unit to {_EXAMPLES[quantity]}."
        )
    return factor


def _get_result_factor(stated: Mapping[str, _StatedUnit], quantity: str, key: str) -> float:
    """Return the factor to eV and Å for the value `key`, whose unit is stated or derived."""
    if quantity in stated:
        return _get_factor(stated, quantity)
    if quantity == "virial":
        return _get_result_factor(stated, "energy", key)
    if quantity != "energy" and stated.keys() >= {"energy", "length"}:
        exponent = 1 if quantity == "force" else 3
        return _get_factor(stated, "energy") / _get_factor(stated, "length") ** exponent
    # Beside an energy in hartree, forces are as often in hartree/bohr as in hartree/Å or eV/Å.
    for other in "energy", "force", "length":
        if _get_factor(stated, other) != 1.0:
            raise InputError(
                f"It states the unit {stated[other].key}={stated[other].text}, but none for "
                f"`{key}`. Set {quantity}_unit to {_EXAMPLES[quantity]}."
            )
    return 1.0


def _scale_geometry(atoms: Atoms, stated: Mapping[str, _StatedUnit]) -> None:
    atoms.positions *= _get_factor(stated, "length")
    atoms.cell.array *= _get_factor(stated, "cell" if "cell" in stated else "length")


def _remove_unit_keys(atoms: Atoms) -> None:
    atoms.info = {
        key: value
        for key, value in atoms.info.items()
        if _get_stated_quantity(atoms.info, key) is None
    }
