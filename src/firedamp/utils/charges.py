"""The net charge that a structure states. The potentials are for neutral systems."""

import math
import re
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from ase import Atoms

from firedamp.utils.errors import InputError

# Keys of `Atoms.info`, in lower case and without separators.
_TOTAL_KEY = re.compile(r"(ref|dft)?(total|tot|net|formal|molecular|mol|system)?(charge|chrg)")
_PER_ATOM_KEYS = {"initial_charges", "charges", "charge"}  # in `arrays` or a calculator's results
_TOTAL_TOLERANCE = 1e-3  # e


class NetCharge(NamedTuple):
    """A nonzero net charge, and where the structure states it. `str` gives a noun phrase."""

    value: float  # e; NaN if the stated total is not a number
    source: str

    def __str__(self) -> str:
        amount = "that is not a number" if math.isnan(self.value) else f"of {self.value:+g}"
        return f"a net charge {amount} ({self.source})"


def get_net_charge(atoms: Atoms) -> NetCharge | None:
    """Return the net charge of `atoms`, or None if it is zero or not stated.

    A total in `atoms.info` takes precedence over the sum of the atomic charges, which for some
    population analyses is the number of valence electrons.
    """
    has_total = False
    for key, value in atoms.info.items():
        # ASE reads a word without a value as True.
        if _is_total_key(key) and value is not True and value is not None:
            has_total, charge = True, _sum_charges(value)
            if not abs(charge) < _TOTAL_TOLERANCE:
                return NetCharge(charge, f"{key}={value}")
    for columns in () if has_total else (atoms.arrays, getattr(atoms.calc, "results", {})):
        for key, values in columns.items():
            if key.lower() in _PER_ATOM_KEYS and abs(charge := _sum_charges(values)) > 0.5:
                return NetCharge(charge, f"the sum of its {key}")
    return None


def check_neutral(atoms: Atoms, name: str) -> None:
    """Raise an `InputError` that names the structure `name` if `atoms` has a net charge."""
    if charge := get_net_charge(atoms):
        raise InputError(
            f"{name} has {charge}, and firedamp's potentials are for neutral systems. If the "
            "system is neutral, remove its total charge and its atomic charges."
        )


@lru_cache(maxsize=1 << 10)
def _is_total_key(key: object) -> bool:
    return bool(_TOTAL_KEY.fullmatch(re.sub(r"[\W_]", "", str(key).lower())))


def _sum_charges(values: Any) -> float:
    """Return the sum in e, or NaN for text. Several charges are rounded, as printed ones are."""
    try:
        charges = np.asarray(values, float)
    except (TypeError, ValueError):
        return math.nan
    return float(charges.sum().round() if charges.size > 1 else charges.sum())
