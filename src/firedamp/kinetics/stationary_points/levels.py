"""The levels of theory of single-point energies, and the largest molecule that each accepts."""

from collections.abc import Sequence
from typing import cast, get_args

from firedamp.kinetics.defaults import Level
from firedamp.utils.errors import InputError
from firedamp.utils.optional_dependencies import require_extra

LEVELS: tuple[Level, ...] = get_args(Level)
# Atoms other than hydrogen. The rotor scans of a C24 alkane hold 1 GB, DFT on dodecane + OH holds
# 3 GB of integrals, and CCSD(T) on propane + OH takes hours.
_MAX_HEAVY_ATOMS = {"model": 24, "dft": 13, "ccsd(t)": 4}
_MAX_ATOMIC_NUMBER = 18  # Ar


def parse_level(text: str) -> Level:
    """Return the level that `text` names, in any case.

    Raises:
        InputError: It names none, or the level needs PySCF and that is not installed.
    """
    level = str(text).strip().lower()
    if level not in LEVELS:
        raise InputError(f"`level` must be one of {', '.join(LEVELS)}, not {text!r}.")
    if level != "model":
        require_extra("quantum", f"`level` {level}", "pyscf")
    return cast(Level, level)


def check_molecule_size(level: Level, numbers: Sequence[int], name: str) -> None:
    """Raise `InputError` if `level` cannot treat the atomic `numbers` of the molecule `name`."""
    if level != "model" and max(numbers) > _MAX_ATOMIC_NUMBER:
        raise InputError(f"{name} has an element beyond Ar, which `level` {level} does not cover.")
    if (count := sum(number > 1 for number in numbers)) > _MAX_HEAVY_ATOMS[level]:
        levels = [other for other in LEVELS if count <= _MAX_HEAVY_ATOMS[other]]
        hint = f" Use `level` {levels[-1]}." if levels else ""
        raise InputError(
            f"{name} has {count} atoms other than hydrogen, and the limit of `level` {level} is "
            f"{_MAX_HEAVY_ATOMS[level]}.{hint}"
        )
