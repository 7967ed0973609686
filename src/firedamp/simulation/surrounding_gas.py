"""A surface or a particle, with a mixture packed into the space around it."""

from collections.abc import Callable

import numpy as np
from ase import Atoms

from firedamp.chemistry.defaults import DEFAULT_ATOM_COUNT
from firedamp.chemistry.free_volume import FreeVolume
from firedamp.chemistry.mixtures import MAX_ATOM_COUNT, Mixture, count_atoms
from firedamp.chemistry.packing import compute_volume, fill_free_volume
from firedamp.utils.errors import InputError

_MIN_VACUUM = 6.0  # Å between a structure and its image, along a direction that was not periodic
_PROPORTION_ATOM_COUNT = 1_000_000  # enough that rounding does not change the proportions


def surround_structure(
    structure: Atoms,
    make_counts: Callable[[int], Mixture],
    get_density: Callable[[Mixture], float],
    rng: np.random.Generator,
    *,
    is_density_given: bool,
) -> tuple[Mixture, Atoms]:
    """Return a mixture, and a periodic cell with the atoms of `structure` and then its molecules.

    A direction that is not periodic becomes periodic. If the cell has no vacuum along it, its
    length follows from the density of the mixture. In a given cell, the density instead sets the
    amount of a mixture that has only proportions.

    Args:
        structure: The solid. Its constraints, masses and other arrays are kept.
        make_counts: Returns the mixture, scaled to the given atom count unless its size is fixed.
        get_density: Returns a mixture's density in the free volume, in g/cm³.
        rng: The source of the molecules' positions and orientations.
        is_density_given: False if `get_density` returns the default.
    """
    solid = structure.copy()
    open_axes = _make_periodic(solid)
    free_volume, mixture = FreeVolume(solid), make_counts(_PROPORTION_ATOM_COUNT)
    if len(open_axes):
        mixture = make_counts(DEFAULT_ATOM_COUNT)
        missing_volume = compute_volume(mixture, get_density(mixture)) - free_volume.volume
        _expand_cell(solid, open_axes, missing_volume)
        free_volume = FreeVolume(solid)
    elif mixture != make_counts(_PROPORTION_ATOM_COUNT // 2):
        fraction = free_volume.volume / compute_volume(mixture, get_density(mixture))
        atom_count = round(fraction * count_atoms(mixture))
        if not 2 <= atom_count <= MAX_ATOM_COUNT:
            raise InputError(
                f"At this `density` or `pressure`, the {free_volume.volume:,.0f} Å³ that `start` "
                f"leaves free hold {atom_count:,} atoms; expected 2 to {MAX_ATOM_COUNT:,}."
            )
        mixture = make_counts(atom_count)
    elif is_density_given:
        raise InputError(
            "The cell of `start` and the size of the mixture fix its density. Omit `density` and "
            '`pressure`, or give proportions without `atoms`, such as "CH4:1, O2:2".'
        )
    solid.extend(fill_free_volume(mixture, free_volume, rng))
    return mixture, solid


def _make_periodic(solid: Atoms) -> np.ndarray:
    """Make all directions periodic, and return the axes that had to be given a minimal vacuum."""
    cell = solid.cell.complete()
    thicknesses = 1 / np.linalg.norm(cell.reciprocal(), axis=1)
    scales = np.ptp(cell.scaled_positions(solid.positions), axis=0) + _MIN_VACUUM / thicknesses
    is_open = ~solid.pbc & (scales > 1)
    solid.cell, solid.pbc = cell.array * np.where(is_open, scales, 1)[:, None], True
    return np.flatnonzero(is_open)


def _expand_cell(solid: Atoms, axes: np.ndarray, added_volume: float) -> None:
    """Lengthen the cell vectors `axes` equally, so that the volume grows by `added_volume` Å³."""
    if added_volume < 0:
        raise InputError(
            f"The mixture is too small to surround `start` at this density: it lacks "
            f"{-added_volume:,.0f} Å³. Use more molecules, or a lower `density` or `pressure`."
        )
    lengths = solid.cell.lengths()[axes]
    polynomial = np.poly(-lengths)  # the product of (length + x)
    polynomial[-1] *= -added_volume / solid.cell.volume
    solid.cell[axes] *= 1 + np.roots(polynomial).real.max() / lengths[:, None]
    solid.center(axis=axes)
