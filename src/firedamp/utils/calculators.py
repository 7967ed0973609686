"""Loads a user's ASE calculator from a reference of the form MODULE:NAME."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from ase import Atoms
from ase.calculators.calculator import BaseCalculator

from firedamp.utils.errors import InputError, format_suggestion

# A MODULE:NAME reference, a calculator, or a class or function that returns one without arguments.
type CalculatorSource = Any

_EXAMPLE = "ase.calculators.emt:EMT"


def load_calculator(source: CalculatorSource) -> BaseCalculator:
    """Return the ASE calculator that `source` names or is. This runs the module's code.

    Args:
        source: "MODULE:NAME", or the object that NAME would be: a calculator, or a class or
            function that returns one when called without arguments. MODULE is an importable
            module, a module in the working directory, or the path of a .py file.

    Raises:
        InputError: The module or name does not exist, its code raises an exception, or the result
            is not a calculator.
    """
    label = f"`calculator` {source!r}"
    if not isinstance(source, str):
        return _create_calculator(source, label)
    module_name, _ = _split_reference(source)
    is_path = module_name.endswith(".py")
    directory = Path(module_name).expanduser().resolve().parent if is_path else Path.cwd()
    with _search_directory(directory):  # also for the imports within the user's function
        return _create_calculator(_import_object(source, label), label)


def _create_calculator(target: Any, label: str) -> BaseCalculator:
    if callable(target) and not _is_calculator(target):
        try:
            target = target()
        except Exception as error:
            raise InputError(
                f"Calling {label} without arguments raised {type(error).__name__}: {error}. If it "
                "needs arguments, write a function that returns the calculator, and name that."
            ) from error
    if not _is_calculator(target):
        raise InputError(f"{label} gives a {type(target).__name__}; expected an ASE calculator.")
    return target


def resolve_reference(reference: str, directory: Path) -> str:
    """Return `reference` with an absolute path as MODULE, if that is a file in `directory`."""
    module_name, name = _split_reference(reference)
    is_path = module_name.endswith(".py")
    path = directory / (Path(module_name).expanduser() if is_path else f"{module_name}.py")
    return f"{path.resolve() if is_path or path.is_file() else module_name}:{name}"


def _is_calculator(target: object) -> bool:
    methods = "get_forces", "get_potential_energy"
    return not isinstance(target, type | Atoms) and all(hasattr(target, name) for name in methods)


def _split_reference(reference: str) -> tuple[str, str]:
    module_name, _, name = (part.strip() for part in reference.rpartition(":"))
    if not module_name or not all(part.isidentifier() for part in name.split(".")):
        raise InputError(
            f"`calculator` is {reference!r}; expected MODULE:NAME, such as {_EXAMPLE}. To pass "
            "arguments, write a function that returns the calculator, and name that."
        )
    return module_name, name


def _import_object(reference: str, label: str) -> Any:
    module_name, name = _split_reference(reference)
    try:
        module = _import_module(module_name)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"Importing {module_name} for {label} raised {type(error).__name__}: {error}."
        ) from error
    try:
        return attrgetter(name)(module)
    except AttributeError:
        raise InputError(
            f"{label}: {module_name} has no attribute {name}.{format_suggestion(name, dir(module))}"
        ) from None


def _import_module(module_name: str) -> ModuleType:
    if not module_name.endswith(".py"):
        return importlib.import_module(module_name)
    path = Path(module_name).expanduser().resolve()
    if not path.is_file():
        raise InputError(f"The file {path}, which `calculator` names, does not exist.")
    module = importlib.import_module(path.stem)
    if Path(module.__file__ or "").resolve() != path:
        raise InputError(
            f"`calculator` names {path}, but {path.stem} is already the module {module.__file__}. "
            "Rename the file."
        )
    return module


@contextmanager
def _search_directory(directory: Path) -> Iterator[None]:
    """Append `directory` to `sys.path`, where its files cannot shadow an installed package."""
    sys.path.append(str(directory))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(directory))
