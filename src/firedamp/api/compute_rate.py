"""`firedamp compute-rate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import LevelOption, ModelOption, PathLike, SurfaceCalculatorOption
from firedamp.kinetics.defaults import DEFAULT_BATH, DEFAULT_LEVEL
from firedamp.potential import DEFAULT_MODEL
from firedamp.utils.progress import ProgressCallback, TaskProgress, ignore_progress
from firedamp.utils.signals import raise_on_stop_signal

if TYPE_CHECKING:
    from firedamp.kinetics.rate_theory.rate_files import ComputedRate


@document_parameters
def compute_rate(
    equation: Annotated[str, 'One elementary step, such as "CH4 + OH => CH3 + H2O".'],
    *,
    temperature: Annotated[Sequence[float] | float | str, "In K, such as 800,1200."],
    out: Annotated[PathLike, "The directory for the results and their cache."],
    pressure: Annotated[Sequence[str] | str, "With units, such as 1bar,10bar."] = "1bar",
    bath: Annotated[str, "The bath gas, for a step that depends on the pressure."] = DEFAULT_BATH,
    level: LevelOption = DEFAULT_LEVEL,
    model: ModelOption = DEFAULT_MODEL,
    calculator: SurfaceCalculatorOption = None,
    reference: Annotated[
        PathLike | None,
        "The mechanism for a spin-forbidden step; by default, one of Cantera's for its species.",
    ] = None,
    progress: ProgressCallback = None,
) -> "ComputedRate":
    """Compute the rate constant k(T, P) of one elementary reaction.

    k is for the direction written, in cm³, mol and s. A third body is not counted in its order,
    so the k of an association is of second order. After a stop, the same call resumes.

    Args:
        progress: Called with a `TaskProgress` when the calculation starts.

    Returns:
        The table, its path, the saddle points and any warnings.

    Raises:
        InputError: The equation is unbalanced or not elementary, a species is unknown, the model
            lacks an element, or the step is spin-forbidden and `reference` has no rate for it.
        CalculationError: A species is not bound, or no path was found.
    """
    from firedamp.kinetics.rate_theory import conditions, rate_files
    from firedamp.kinetics.rate_theory.equations import parse_equation
    from firedamp.kinetics.rate_theory.results import SpinForbiddenError
    from firedamp.kinetics.rate_theory.validation import check_equation
    from firedamp.kinetics.reference_selection import select_reference
    from firedamp.kinetics.stationary_points.context import TheoryContext
    from firedamp.kinetics.thermo_table import CACHE_DIRECTORY
    from firedamp.utils.atomic_io import lock_path

    directory, step = Path(out).expanduser(), parse_equation(equation)
    bath_species = conditions.select_bath(bath, step)
    grid = conditions.parse_temperatures(temperature), conditions.parse_pressures(pressure)
    context = TheoryContext(
        model, calculator=calculator, level=level, cache_directory=directory / CACHE_DIRECTORY
    )
    rate_files.check_output_directory(directory)
    try:
        check_equation(context, step)
        rate = None
    except SpinForbiddenError as error:
        source = reference or select_reference(step.reactants + step.products)
        rate = rate_files.look_up_forbidden_rate(error, source, step, *grid, bath_species)
    (progress or ignore_progress)(TaskProgress(str(step), 0.0, f"at level {context.level}"))
    directory.mkdir(parents=True, exist_ok=True)
    with raise_on_stop_signal("Stopped. The same command resumes."), lock_path(directory):
        rate = rate or rate_files.compute_equation_rate(context, step, *grid, bath_species)
        return rate_files.write_rate_files(directory, step, rate, bath_species)
