"""PySCF molecules and basis sets."""

import re
import warnings
from functools import cache

import numpy as np
from ase import Atoms
from pyscf import gto, scf
from pyscf.gto.basis import parse_cp2k, parse_nwchem
from pyscf.lib.exceptions import BasisNotFoundError
from scipy.linalg import block_diag

from firedamp.utils.errors import InputError

FITTING_BASIS = "def2-universal-jkfit"

# PySCF prefers a file in the current directory to its own basis set of that name, and would pass
# any line of it that is not numbers to `eval`.
parse_nwchem.DISABLE_EVAL = parse_cp2k.DISABLE_EVAL = True


def is_cartesian(basis: str) -> bool:
    """Return whether Gaussian gives `basis` six d functions, as in the 6-31G family, or five."""
    return re.fullmatch(r"6-?31\+*g.*", basis.lower()) is not None and "f" not in basis.lower()


def build_molecule(atoms: Atoms, basis: str, *, cartesian: bool) -> gto.Mole:
    """Return the neutral, centred `Mole` of `atoms`, with Cartesian or spherical functions."""
    symbols = atoms.get_chemical_symbols()
    return gto.M(
        # Near the origin, so that float32 resolves the cores.
        atom=list(zip(symbols, atoms.positions - atoms.positions.mean(axis=0), strict=True)),
        basis={symbol: load_shells(basis, symbol) for symbol in symbols},
        cart=cartesian,
        spin=None,
        verbose=0,
        parse_arg=False,
    )


@cache
def load_shells(basis: str, symbol: str) -> list:
    """Return an element's shells in PySCF's format.

    Raises:
        InputError: `basis` is unknown or invalid, or is not an all-electron basis set.
    """
    with warnings.catch_warnings(action="ignore"):  # PySCF advertises another package
        try:
            shells = gto.basis.load(basis, symbol)
        except (BasisNotFoundError, KeyError, OSError):
            raise InputError(
                f"PySCF has no basis set {basis!r} for {symbol}. Try 6-31G**, def2-SVP or cc-pVTZ."
            ) from None
        except ValueError as error:
            raise InputError(f"The basis set file {basis!r} is invalid: {error}.") from None
    max_exponent = max(row[0] for shell in shells for row in shell if not isinstance(row, int))
    if max_exponent < gto.charge(symbol) ** 2 / 2:
        raise InputError(f"{basis} omits the core of {symbol}. Choose an all-electron basis.")
    return shells


def count_functions(atoms: Atoms, basis: str) -> int:
    """Return the number of basis functions of `atoms` in `basis`."""
    return sum(len(_build_isolated_orbitals(symbol, basis)) for symbol in atoms.symbols)


def build_atomic_orbitals(atoms: Atoms, basis: str) -> np.ndarray:
    """Return C [function, k] such that C Cᵀ is one spin's density of spherical, neutral atoms."""
    return block_diag(*(_build_isolated_orbitals(symbol, basis) for symbol in atoms.symbols))


@cache
def _build_isolated_orbitals(symbol: str, basis: str) -> np.ndarray:
    atom = build_molecule(Atoms(symbol), basis, cartesian=is_cartesian(basis))
    occupations, vectors = np.linalg.eigh(scf.hf.init_guess_by_minao(atom) / 2)
    return (vectors * np.sqrt(occupations.clip(0)))[:, occupations > 1e-6]
