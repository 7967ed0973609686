"""Creating a `LabellingMethod` from the user's options."""

from collections.abc import Collection
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_args

from firedamp.labelling.defaults import DEFAULT_BACKEND, SpinMode
from firedamp.labelling.methods import (
    DEFAULT_DFT,
    AseCalculatorMethod,
    DensityFunctional,
    LabellingMethod,
    MethodOptions,
)
from firedamp.labelling.registry import BACKEND_CLASSES
from firedamp.utils.calculators import load_calculator, resolve_reference
from firedamp.utils.errors import InputError


def create_method(
    *,
    backend: str,
    functional: str,
    basis: str,
    spin: str,
    calculator: Any,
    level: str | None,
    job_directory: Path,
) -> LabellingMethod:
    """Return the method that the options of `firedamp.label` select.

    `job_directory` is where an external program's files go.

    Raises:
        InputError: An option is invalid or conflicts with another, or a library is missing.
    """
    _check_choice("backend", backend, BACKEND_CLASSES)
    _check_choice("spin", spin, get_args(SpinMode))
    functional, basis = functional.strip(), basis.strip()
    method_class = resolve_name(BACKEND_CLASSES[backend])
    accepts_dft_options = calculator is None and method_class.accepts_dft_options
    if not accepts_dft_options and DensityFunctional(functional, basis, spin) != DEFAULT_DFT:
        raise InputError("`functional`, `basis` and `spin` are for a DFT `backend` only.")
    if calculator is not None:
        if backend != DEFAULT_BACKEND:
            raise InputError("Give `backend` or `calculator`, not both.")
        return _create_calculator_method(calculator, level)
    if level is not None:
        raise InputError("`level` names a `calculator`. For DFT, give `functional` and `basis`.")
    return method_class.from_options(MethodOptions(functional, basis, spin, job_directory))


def _check_choice(parameter: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"`{parameter}` must be one of {', '.join(choices)}, not {value!r}.")


def _create_calculator_method(source: Any, level: str | None) -> AseCalculatorMethod:
    if isinstance(source, str):  # a worker may have another working directory
        source = resolve_reference(source, Path.cwd())
    load_calculator(source)  # rejects a bad `source` before any cluster is labelled
    return AseCalculatorMethod(source, level)
