"""A user's ASE calculator as the potential of a run."""

import pickle
from pathlib import Path

import numpy as np
from ase import Atoms

from firedamp.md.force_providers import CalculatorForceProvider
from firedamp.simulation.trust import require_trust
from firedamp.utils.calculators import CalculatorSource, load_calculator, resolve_reference
from firedamp.utils.errors import InputError, UnphysicalError

# The per-atom arrays of a structure that calculators read.
CALCULATOR_ARRAYS = "initial_magmoms", "initial_charges", "tags"
_OBJECT_PREFIX = "Python object "


def get_calculator_name(source: CalculatorSource) -> str:
    """Return what settings.toml stores: a reference from any directory, or an object's type."""
    if isinstance(source, str):
        return resolve_reference(source, Path.cwd())
    return _OBJECT_PREFIX + getattr(source, "__qualname__", type(source).__qualname__)


def select_stored_calculator(
    settings_path: Path, stored_name: str | None, provided: CalculatorSource, *, trust: bool
) -> CalculatorSource:
    """Return the calculator with which to resume a run, or None if that run has a model.

    Args:
        settings_path: The run's settings.toml.
        stored_name: Its `calculator` key.
        provided: The caller's `calculator` argument, which takes precedence.
        trust: Whether the module that `stored_name` refers to may be imported.
    """
    if stored_name is None and provided is not None:
        raise InputError(
            f"The run in {settings_path.parent} uses a model, so it takes no `calculator`. To "
            'change the potential, start a new run with `start="final.extxyz"`.'
        )
    if stored_name is None or provided is not None:
        return resolve_reference(provided, Path.cwd()) if isinstance(provided, str) else provided
    if stored_name.startswith(_OBJECT_PREFIX):
        raise InputError(
            f"The forces of the run in {settings_path.parent} come from a {stored_name}, which is "
            "not stored. Give it again as `calculator`."
        )
    require_trust(settings_path, {"calculator": stored_name}, trust=trust)
    return resolve_reference(stored_name, settings_path.parent)


def check_picklable(source: CalculatorSource) -> None:
    """Raise `InputError` unless `source` can be sent to a worker."""
    try:
        pickle.dumps(source)
    except Exception as error:
        raise InputError(
            f"`calculator` cannot be sent to workers ({error}). Give it as MODULE:NAME, or omit "
            "`workers` and `cluster`."
        ) from error


class RunCalculatorProvider(CalculatorForceProvider):
    """Reports a calculator's exception as bad input at first, and later as the run's failure.

    Args:
        source: As for `load_calculator`.
        atoms: All atoms of the run.
        structure: The run's initial structure, whose atoms are the first of `atoms`. The
            calculator gets its `info` and its `CALCULATOR_ARRAYS`.
    """

    def __init__(self, source: CalculatorSource, atoms: Atoms, structure: Atoms | None) -> None:
        template = Atoms(atoms.numbers, atoms.positions, cell=atoms.cell, pbc=atoms.pbc)
        if structure is not None:
            template.info = dict(structure.info)
            for name in filter(structure.has, CALCULATOR_ARRAYS):
                values = structure.arrays[name]
                template.new_array(name, np.zeros((len(atoms), *values.shape[1:]), values.dtype))
                template.arrays[name][: len(structure)] = values
        super().__init__(load_calculator(source), template)
        self._has_result = False

    def compute_forces(self, positions: np.ndarray, cell: np.ndarray) -> tuple[float, np.ndarray]:
        try:
            result = super().compute_forces(positions, cell)
        except Exception as error:  # calculators raise exceptions of any type
            cause = f"{type(error).__name__}: {str(error).rstrip('.')}"
            if self._has_result:
                raise UnphysicalError(f"The calculator raised {cause}.") from error
            raise InputError(f"`calculator` raised {cause}, on the first structure.") from error
        self._has_result = True
        return result
