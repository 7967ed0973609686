"""`firedamp burn`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Union

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import (
    AllowExtrapolationOption,
    AtomsOption,
    ClusterOption,
    DeviceOption,
    DiluentOption,
    ModelOption,
    PathLike,
    PhiOption,
    QueueOption,
    ThreadsOption,
    TimeOption,
    TimestepOption,
    WorkersOption,
)
from firedamp.api.settings_override import accept_settings_file
from firedamp.backends.devices import DEFAULT_DEVICE, check_device
from firedamp.chemistry.defaults import DEFAULT_DENSITY, DEFAULT_MIXTURE
from firedamp.md.defaults import (
    DEFAULT_COUPLING,
    DEFAULT_SEED,
    DEFAULT_TEMPERATURE,
    DEFAULT_THERMOSTAT,
    DEFAULT_TIMESTEP,
)
from firedamp.md.thermostats import ThermostatName
from firedamp.parallel.defaults import DEFAULT_CLUSTER
from firedamp.potential import DEFAULT_MODEL
from firedamp.utils.errors import InputError
from firedamp.utils.progress import ProgressCallback

if TYPE_CHECKING:
    from ase import Atoms
    from ase.calculators.calculator import BaseCalculator

    from firedamp.api.results import Results


@accept_settings_file
@document_parameters
def burn(
    mixture: Annotated[
        PathLike | None,
        'Counts of formulas, names, SMILES, polymers or structure files, such as "30 ethanol + '
        '90 O2" or "12 (ethylene)25"; a fuel for `phi`; '
        f'or a .toml file of settings. By default, "{DEFAULT_MIXTURE}".',
    ] = None,
    *,
    out: Annotated[
        PathLike | None, "The directory for the run. Required, here or in a file."
    ] = None,
    settings: Annotated[PathLike | None, "A TOML file of options; those given here win."] = None,
    trust: Annotated[bool, "Obey the settings file's keys that run code or submit jobs."] = False,
    temperature: Annotated[
        float | list[float] | str, "In K. Several, as in 2500,3000, make an ensemble."
    ] = DEFAULT_TEMPERATURE,
    replicas: Annotated[
        int | None, "Make an ensemble of so many runs at each temperature, or add to one."
    ] = None,
    density: Annotated[
        float | None, f"In g/cm³; {DEFAULT_DENSITY} unless `pressure` is given."
    ] = None,
    pressure: Annotated[str | None, "Sets the density, as of an ideal gas: 100bar, 5MPa."] = None,
    barostat: Annotated[bool, "Hold `pressure`, and let the volume change."] = False,
    time: TimeOption = "1ns",
    hyperdynamics: Annotated[
        bool, "Accelerate rare reactions with a bias; `time` is then physical time, as in 10us."
    ] = False,
    timestep: TimestepOption = DEFAULT_TIMESTEP,
    force_interval: Annotated[
        int | None,
        "Steps between evaluations of the full model, with a small one in between; 1 for every "
        "step. By default up to 3, by the temperature.",
    ] = None,
    thermostat: Annotated[ThermostatName, "How the temperature is held."] = DEFAULT_THERMOSTAT,
    coupling: Annotated[str, "The thermostat's relaxation time."] = DEFAULT_COUPLING,
    ramp_to: Annotated[float | None, "Heat or cool steadily to this many K over `time`."] = None,
    ramp_time: Annotated[str | None, "End the ramp at this time instead."] = None,
    phi: PhiOption = None,
    atoms: AtomsOption = None,
    diluent: DiluentOption = None,
    start: Annotated[
        Union[PathLike, "Atoms", None],
        "Start from the last frame of a structure file, with any mixture packed around it.",
    ] = None,
    cell: Annotated[float | None, "A periodic cube's edge in Å, if `start` has no cell."] = None,
    keep_velocities: Annotated[bool, "Use those of `start`, and draw no thermal ones."] = False,
    model: ModelOption = DEFAULT_MODEL,
    calculator: Annotated[
        Union[str, "BaseCalculator", None],
        "MODULE:NAME of any ASE calculator, which gives the forces in place of `model`.",
    ] = None,
    allow_extrapolation: AllowExtrapolationOption = False,
    save_every: Annotated[str, "The time between frames of the trajectory."] = "100fs",
    seed: Annotated[
        int, "Fixes the box, the velocities and the thermostat's noise."
    ] = DEFAULT_SEED,
    threads: ThreadsOption = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = DEFAULT_CLUSTER,
    queue: QueueOption = None,
    device: DeviceOption = DEFAULT_DEVICE,
    progress: ProgressCallback = None,
) -> "Results":
    """Build a box of molecules, run molecular dynamics, find the reactions and write a report.

    Times and pressures are strings with a unit. `start` may also be an `ase.Atoms`, `model`
    the result of `load_model`, and `calculator` a calculator or a function that returns one.

    Args:
        progress: Called periodically with a `RunProgress`, or a `TaskProgress` for an ensemble.

    Returns:
        The tables, figures and summary. For an ensemble, those of the pooled replicas.

    Raises:
        InputError: An argument or a file cannot be used.
        UnphysicalError: A run failed. The results up to its last valid state are written first.
        CalculationError: A replica could not be completed by the workers.
        KeyboardInterrupt: Ctrl-C or SIGTERM, after a checkpoint and the results are written.
    """
    from firedamp.api.results import Results
    from firedamp.md.backends import DeviceConfig
    from firedamp.parallel.cluster_config import ClusterConfig
    from firedamp.potential.model import Model, load_model
    from firedamp.report.html import write_shared_plotly
    from firedamp.report.results import write_results
    from firedamp.simulation.ensemble_runner import execute_inputs
    from firedamp.simulation.external_calculator import get_calculator_name
    from firedamp.simulation.initial_structure import load_initial_structure
    from firedamp.simulation.mixture_files import read_mixture_files
    from firedamp.simulation.run_inputs import MODEL_FILE, RunInputs
    from firedamp.simulation.run_options import RunOptions

    if out is None:
        raise InputError("Give `out`, the directory for the run.")
    if not isinstance(mixture, str | None):
        raise InputError('A mixture is text, such as "100 CH4 + 200 O2". Atoms go in `start`.')
    device_config = DeviceConfig(check_device(device), threads)
    if calculator is not None and model not in (None, DEFAULT_MODEL):
        raise InputError("Give `model` or `calculator`, not both.")
    if start is None and (cell is not None or keep_velocities):
        raise InputError("`cell` and `keep_velocities` require `start`.")
    box_pressure = None if barostat else pressure
    has_mixture = start is None or mixture is not None or phi is not None
    if not has_mixture and {atoms, diluent, density, box_pressure} != {None}:
        raise InputError(
            "Without a mixture to put around it, `start` cannot go with `atoms`, `diluent`, "
            "`density` or `pressure`. If the file has no cell, give `cell`."
        )
    if has_mixture and keep_velocities:
        raise InputError("A mixture around `start` needs new velocities. Omit `keep_velocities`.")
    mixture, molecules = read_mixture_files(mixture, Path())
    if start is None:  # so that settings.toml records the defaults
        mixture = DEFAULT_MIXTURE if mixture is None and phi is None else mixture
        density = DEFAULT_DENSITY if density is None and pressure is None else density
    options = RunOptions.from_options(
        mixture=mixture,
        phi=phi,
        atoms=atoms,
        diluent=diluent,
        density=density,
        pressure=pressure,
        barostat=barostat,
        hyperdynamics=hyperdynamics,
        keep_velocities=keep_velocities,
        temperature=temperature,
        replicas=replicas,
        ramp_to=ramp_to,
        ramp_time=ramp_time,
        time=time,
        timestep=timestep,
        force_interval=force_interval,
        thermostat=thermostat,
        coupling=coupling,
        save_every=save_every,
        seed=seed,
        calculator=None if calculator is None else get_calculator_name(calculator),
        allow_extrapolation=allow_extrapolation,
    ).check_consistency()
    cluster_config = ClusterConfig.from_options(cluster=cluster, workers=workers, queue=queue)
    structure = None
    if start is not None:
        structure = load_initial_structure(start, cell=cell, keep_velocities=keep_velocities)
    if calculator is None:
        model_name = MODEL_FILE if isinstance(model, Model) else str(model or DEFAULT_MODEL)
        inputs = RunInputs(options, load_model(model), model_name, structure, molecules=molecules)
    else:
        source = options.calculator if isinstance(calculator, str) else calculator
        inputs = RunInputs(options, None, "", structure, calculator=source, molecules=molecules)
    directory = Path(out).expanduser()
    analysis = execute_inputs(
        inputs,
        directory,
        cluster_config,
        device_config,
        progress,
        write_results=write_results,
        write_shared_files=write_shared_plotly,
    )
    return Results(directory, analysis)
