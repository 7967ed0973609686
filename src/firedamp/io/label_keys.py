"""The keys under which files store a frame's energy, forces, virial and convergence."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from ase import Atoms
from ase.stress import voigt_6_to_full_3x3_stress

from firedamp.utils.errors import InputError

# Set in `Atoms.info` by the reader of a program's output, for a step that is not a valid label.
# The value is the reason: one of the adjectives below.
EXCLUSION_KEY = "excluded_from_labels"
UNCONVERGED, MACHINE_LEARNED, INCOMPLETE = "unconverged", "machine-learned", "incomplete"

_PREFIXES = "", "ref", "dft"  # MACE's REF_energy and QUIP's dft_energy
_SPELLINGS = {
    "energy": ("freeenergy", "toten", "energy"),  # forces are the gradient of the free energy
    "forces": ("forces", "force"),
    "virial": ("virial", "virials"),
    "stress": ("stress", "stresses"),
}
_CONVERGED = re.compile(r"(?:is|scf|electronic)?converged(?:scf|electronic)?")


class LabelKeys(NamedTuple):
    """Keys of `Atoms.info` or `Atoms.arrays`, as the file spells them; None if absent."""

    energy: str | None
    forces: str | None
    virial: str | None
    stress: str | None
    level: str | None
    converged: tuple[str, ...]


@lru_cache(maxsize=1 << 10)
def normalize_key(key: str) -> str:
    """Return `key` in lower case and without separators: `Free-Energy` becomes `freeenergy`."""
    return re.sub(r"[\W_]", "", str(key).lower())


def find_label_keys(atoms: Atoms) -> LabelKeys:
    """Return the keys of a frame whose results are in `atoms.info` and `atoms.arrays`."""
    return _match_keys(tuple(atoms.info), tuple(atoms.arrays))


@lru_cache(maxsize=1 << 8)
def _match_keys(info_keys: tuple[str, ...], array_keys: tuple[str, ...]) -> LabelKeys:
    info, arrays = ({normalize_key(key): key for key in keys} for keys in (info_keys, array_keys))

    def match_results(prefix: str) -> list[str | None]:
        results = []
        for quantity, spellings in _SPELLINGS.items():
            keys = arrays if quantity == "forces" else info
            results.append(next(filter(None, (keys.get(prefix + s) for s in spellings)), None))
        return results

    # All results take one prefix, so that a model's prediction is never paired with a reference.
    candidates = [match_results(prefix) for prefix in _PREFIXES]
    energy, forces, virial, stress = next(
        (keys for keys in candidates if keys[0] and keys[1]), candidates[0]
    )
    return LabelKeys(
        energy,
        forces,
        virial,
        stress,
        info.get("level"),
        converged=tuple(key for name, key in info.items() if _CONVERGED.fullmatch(name)),
    )


def compute_virial(atoms: Atoms) -> np.ndarray | None:
    """Return a frame's virial (3, 3) in eV: the stated one, or -volume * stress if periodic.

    Raises:
        InputError: The tensor has the wrong size or is not finite.
    """
    keys = find_label_keys(atoms)
    if keys.virial:
        return _parse_tensor(keys.virial, atoms.info[keys.virial], allow_voigt=False)
    if keys.stress and atoms.pbc.all():
        stress = _parse_tensor(keys.stress, atoms.info[keys.stress], allow_voigt=True)
        return -atoms.cell.volume * stress
    return None


def _parse_tensor(key: str, value: Any, *, allow_voigt: bool) -> np.ndarray:
    """Programs order the six components of a virial differently, so only a stress may have six."""
    tensor = np.asarray(value)
    if tensor.dtype.kind in "fi" and np.isfinite(tensor).all():
        if tensor.size == 9:
            return tensor.reshape(3, 3, order="F").astype(float)
        if allow_voigt and tensor.shape == (6,):
            return voigt_6_to_full_3x3_stress(tensor)
    raise InputError(f"Its `{key}` must be 9 finite numbers, not {tensor.tolist()}.")
