"""Reactive molecular dynamics of combustion with a neural-network potential."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from firedamp.api.analyze import analyze
from firedamp.api.build_mechanism import build_mechanism
from firedamp.api.burn import burn
from firedamp.api.compute_rate import compute_rate
from firedamp.api.compute_thermo import compute_thermo
from firedamp.api.convert import convert
from firedamp.api.label import label
from firedamp.api.learn import learn
from firedamp.api.load_results import load_results
from firedamp.api.refine_mechanism import refine_mechanism
from firedamp.api.resume import resume
from firedamp.api.sample import sample
from firedamp.api.select import select
from firedamp.api.test import test
from firedamp.api.trace import trace
from firedamp.api.train import train
from firedamp.utils.errors import CalculationError, FiredampError, InputError, UnphysicalError

if TYPE_CHECKING:
    from firedamp.api.results import Results
    from firedamp.api.simulation import Simulation
    from firedamp.potential.calculator import Calculator
    from firedamp.potential.model import load_model

# These modules import NumPy, Numba or ASE, so each is loaded when its name is first used.
_LAZY_MODULES = {
    "Calculator": "firedamp.potential.calculator",
    "Results": "firedamp.api.results",
    "Simulation": "firedamp.api.simulation",
    "load_model": "firedamp.potential.model",
}

__all__ = [
    "CalculationError",
    "Calculator",
    "FiredampError",
    "InputError",
    "Results",
    "Simulation",
    "UnphysicalError",
    "analyze",
    "build_mechanism",
    "burn",
    "compute_rate",
    "compute_thermo",
    "convert",
    "label",
    "learn",
    "load_model",
    "load_results",
    "refine_mechanism",
    "resume",
    "sample",
    "select",
    "test",
    "trace",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module 'firedamp' has no attribute {name!r}")
    return getattr(import_module(_LAZY_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
