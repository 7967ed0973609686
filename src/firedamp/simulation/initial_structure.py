"""The initial atoms of a run: a packed mixture, a structure from the user, or both."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from ase import Atoms
from ase.constraints import FixAtoms, FixCartesian, FixScaled

from firedamp.chemistry.defaults import DEFAULT_ATOM_COUNT, DEFAULT_DENSITY
from firedamp.chemistry.mixtures import MAX_ATOM_COUNT, Mixture, describe_mixture, make_mixture
from firedamp.chemistry.molecule_files import identify_structure
from firedamp.chemistry.packing import build_box, compute_ideal_gas_density
from firedamp.geometry.cells import get_search_cell
from firedamp.io.structures import read_last_structure
from firedamp.potential.card import ModelCard
from firedamp.potential.model import list_bundled_models, load_model
from firedamp.simulation.external_calculator import CALCULATOR_ARRAYS
from firedamp.simulation.run_options import RunOptions
from firedamp.simulation.surrounding_gas import surround_structure
from firedamp.utils.charges import check_neutral
from firedamp.utils.errors import InputError
from firedamp.utils.units import GRAM_PER_CM3

TITLE_KEY = "firedamp_title"  # in a structure's info, so that a stored copy keeps its name
_VACUUM_SUFFIX = " in a vacuum"


def build_initial_atoms(
    options: RunOptions,
    structure: Atoms | None,
    molecules: Mapping[str, Atoms],
    card: ModelCard | None,
    rng: np.random.Generator,
) -> tuple[str, Atoms]:
    """Return a title, and the atoms of a run without their thermal velocities.

    Args:
        options: They give the mixture, if there is one, and its density.
        structure: From `load_initial_structure`. Any mixture is packed around it.
        molecules: The molecules that the mixture gives as files, by name.
        card: It lists the elements that are allowed; None allows all.
        rng: The source of the molecules' positions and orientations.
    """
    if structure is not None and not options.has_mixture:
        return structure.info[TITLE_KEY], structure.copy()
    pressure_bar = options.get_initial_pressure()
    if options.density is not None and pressure_bar is not None:
        raise InputError("Give `density` or `pressure`, not both: each fixes the other.")
    extra_names = {name: identify_structure(atoms, name) for name, atoms in molecules.items()}

    def make_counts(default_atoms: int) -> Mixture:
        arguments = options.mixture, options.phi, options.atoms, options.diluent
        mixture = make_mixture(*arguments, default_atoms, extra_names)
        if card:
            _check_elements(mixture, card)
        return mixture

    def get_density(mixture: Mixture) -> float:
        if pressure_bar is not None:
            return compute_ideal_gas_density(mixture, pressure_bar, options.temperature[0])
        return DEFAULT_DENSITY if options.density is None else options.density

    if structure is None:
        mixture = make_counts(DEFAULT_ATOM_COUNT)
        return describe_mixture(mixture), build_box(mixture, get_density(mixture), rng)
    is_given = options.density is not None or (pressure_bar is not None and not options.barostat)
    mixture, atoms = surround_structure(
        structure, make_counts, get_density, rng, is_density_given=is_given
    )
    name = structure.info[TITLE_KEY].removesuffix(_VACUUM_SUFFIX)
    return f"{name} + {describe_mixture(mixture)}", atoms


def _check_elements(mixture: Mixture, card: ModelCard) -> None:
    try:
        card.get_atom_types(np.concatenate([species.graph.numbers for species in mixture]))
    except InputError as error:
        elements = {element for species in mixture for element in species.composition}
        hints = [
            f'`model="{name}"` has every element; its model card gives its errors.'
            for name in list_bundled_models()
            if elements <= set(load_model(name).card.elements)
        ]
        raise InputError(" ".join([str(error), *hints])) from None


def load_initial_structure(
    source: Atoms | Path | str, *, cell: float | None, keep_velocities: bool
) -> Atoms:
    """Return a validated copy of a structure, with its title in `info`.

    It keeps the masses and the fixed atoms, and what a calculator may read: `CALCULATOR_ARRAYS`
    and the scalars in `info`.

    Args:
        source: Atoms, or a file whose last frame is read.
        cell: The edge of a periodic cube in Å, for a structure that has no periodic cell.
        keep_velocities: Whether to copy the velocities, which must then exist.
    """
    if isinstance(source, Atoms):
        name, original = source.get_chemical_formula(), source
    else:
        name, original = Path(source).name, read_last_structure(Path(source).expanduser())
    check_neutral(original, name)
    if not 2 <= len(original) <= MAX_ATOM_COUNT:
        raise InputError(
            f"A run takes 2 to {MAX_ATOM_COUNT:,} atoms, and {name} has {len(original):,}."
        )
    masses = original.get_masses()
    if not (np.isfinite(masses).all() and (masses > 0).all()):
        raise InputError(f"The masses in {name} must be above zero.")
    atoms = Atoms(
        original.numbers, original.positions, cell=original.cell, pbc=original.pbc, masses=masses
    )
    if cell is not None:
        if original.cell[original.pbc].any() or cell <= 0:
            raise InputError(
                f"`cell` cannot be {cell!r}: it takes a length in Å, "
                "for a structure that is not periodic."
            )
        atoms.cell, atoms.pbc = [cell] * 3, True
    get_search_cell(atoms)  # validates the cell
    if keep_velocities:
        if not original.has("momenta") or not np.isfinite(original.get_momenta()).all():
            raise InputError(
                f"{name} has no velocities in known units. Give extended XYZ with `momenta`, "
                "or omit `keep_velocities`."
            )
        atoms.set_momenta(original.get_momenta())
    if (is_fixed := _find_fixed_atoms(original, name)).any():
        atoms.set_constraint(FixAtoms(mask=is_fixed))
    for array_name in filter(original.has, CALCULATOR_ARRAYS):
        atoms.new_array(array_name, original.arrays[array_name])
    atoms.info = {
        key: value
        for key, value in original.info.items()
        if isinstance(key, str) and isinstance(value, str | int | float | np.integer | np.floating)
    }
    title = name if atoms.pbc.any() else name + _VACUUM_SUFFIX
    atoms.info[TITLE_KEY] = str(original.info.get(TITLE_KEY, title))
    return atoms


def _find_fixed_atoms(atoms: Atoms, name: str) -> np.ndarray:
    """Return the mask [atom]. Readers also state a fixed atom as three fixed coordinates."""
    is_fixed = np.zeros((len(atoms), 3), bool)
    for constraint in atoms.constraints:
        if not isinstance(constraint, FixAtoms | FixCartesian | FixScaled):
            raise InputError(
                f"{name} has a {type(constraint).__name__}; expected no constraints but FixAtoms."
            )
        is_fixed[constraint.index] |= getattr(constraint, "mask", True)
    if len(partial_indices := np.flatnonzero(is_fixed.sum(axis=1) % 3)):
        raise InputError(
            f"In {name}, atom {partial_indices[0]} (counting from 0) is fixed in some directions "
            "only. Fix it in all three, as FixAtoms does, or in none."
        )
    return is_fixed[:, 0]


def get_periodic_volume(atoms: Atoms) -> float:
    """Return the volume in Å³, or infinity unless all three directions are periodic."""
    return atoms.cell.volume if atoms.pbc.all() else math.inf


def compute_density(atoms: Atoms) -> float | None:
    """Return the density in g/cm³, or None unless all three directions are periodic."""
    if not atoms.pbc.all():
        return None
    return float(f"{atoms.get_masses().sum() / atoms.cell.volume / GRAM_PER_CM3:.10g}")
