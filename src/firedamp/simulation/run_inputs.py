"""The inputs of a run, and the files in which runs and ensembles store them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple, NoReturn

import ase.io
import numpy as np
from ase import Atoms

from firedamp.io.result_files import RESULT_FILES, check_no_outputs
from firedamp.md.force_interval import apply_force_interval
from firedamp.md.force_providers import ForceProvider
from firedamp.md.integrator import draw_thermal_velocities, get_fixed_mask, remove_net_momentum
from firedamp.potential.model import Model, list_bundled_models, load_model
from firedamp.simulation.external_calculator import RunCalculatorProvider
from firedamp.simulation.initial_structure import (
    build_initial_atoms,
    compute_density,
    load_initial_structure,
)
from firedamp.simulation.mixture_files import read_mixture_files, write_mixture_files
from firedamp.simulation.run_options import RunOptions
from firedamp.simulation.settings import RunSettings
from firedamp.simulation.settings_file import read_options, write_options
from firedamp.utils.atomic_io import link_file, replace_atomically
from firedamp.utils.calculators import CalculatorSource
from firedamp.utils.errors import InputError

SETTINGS_FILE, MODEL_FILE = "settings.toml", "model.npz"
_STRUCTURE_FILE = "structure.traj"  # ASE's binary format, since extended XYZ rounds
# Identifies the initial files as firedamp's until the directory is initialized.
_INITIALIZATION_MARKER = ".beginning"


@dataclass(frozen=True)
class RunInputs:
    """Everything that determines a run or an ensemble.

    Attributes:
        options: The user's options.
        model: The potential; None if that is `calculator`.
        model_name: The name or path by which the user selected `model`.
        structure: From `load_initial_structure`; None for the mixture of `options` alone.
        model_path: A stored copy of `model`, to hard-link instead of saving it again.
        calculator: The ASE calculator that `options.calculator` names.
        molecules: From `read_mixture_files`, for the files that the mixture names.
    """

    options: RunOptions
    model: Model | None
    model_name: str
    structure: Atoms | None
    model_path: Path | None = None
    calculator: CalculatorSource = None
    molecules: Mapping[str, Atoms] = field(default_factory=dict)

    def create_potential(self, atoms: Atoms) -> Model | ForceProvider:
        """Return the potential for a `CpuEngine` of `atoms`."""
        return self.model or RunCalculatorProvider(self.calculator, atoms, self.structure)

    def create_initial_state(self) -> tuple[RunSettings, Atoms]:
        """Return the settings, and the atoms with velocities, at the first temperature."""
        options = self.options
        rng, temperature = np.random.default_rng(options.seed), options.temperature[0]
        card = self.model.card if self.model else None
        system, atoms = build_initial_atoms(options, self.structure, self.molecules, card, rng)
        if get_fixed_mask(atoms).all():
            raise InputError(f"Every atom of {system} is fixed. Free some, or add a mixture.")
        if options.keep_velocities:
            remove_net_momentum(atoms)
        else:
            draw_thermal_velocities(atoms, temperature, rng)
        model_name = self.model_name if self.model else "ASE calculator"
        settings = options.to_settings(system, compute_density(atoms), model_name)
        return apply_force_interval(settings, self.model, options.force_interval), atoms


class _FileVersion(NamedTuple):
    """Equal for the hard links to one file, until that is replaced or written to."""

    device: int
    inode: int
    size: int
    modified_ns: int


_MODEL_CACHE: dict[_FileVersion, Model] = {}


def _load_stored_model(path: Path) -> Model:
    """Keep the last model, since the replicas of an ensemble all link to one file."""
    if not path.is_file():
        return load_model(path)
    status = path.stat()
    version = _FileVersion(status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)
    if (model := _MODEL_CACHE.get(version)) is None:
        _MODEL_CACHE.clear()
        model = _MODEL_CACHE[version] = load_model(path)
    return model


class InputsDirectory:
    """A directory that stores `RunInputs`. `directory / name` is the path of one of its files.

    Attributes:
        description: What it holds, for messages.
        completion_marker: The file that initializes it. Until then, a start may be repeated.
        initial_files: The files that are written before `completion_marker`.
        output_files: The files that are written after it.
    """

    description: ClassVar[str]
    completion_marker: ClassVar[str]
    initial_files: ClassVar[tuple[str, ...]] = (SETTINGS_FILE, MODEL_FILE, _STRUCTURE_FILE)
    output_files: ClassVar[tuple[str, ...]] = RESULT_FILES

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).expanduser()

    def __truediv__(self, name: str) -> Path:
        assert name in (self.completion_marker, *self.initial_files, *self.output_files)
        return self.path / name

    @property
    def is_initialized(self) -> bool:
        """Whether `completion_marker` exists."""
        return (self / self.completion_marker).is_file()

    @property
    def is_partially_initialized(self) -> bool:
        """Whether a start was interrupted before it wrote `completion_marker`."""
        return (self.path / _INITIALIZATION_MARKER).exists() and not self.is_initialized

    def check_unused(self) -> None:
        """Raise `InputError` if a new start would overwrite any file but a partial start's."""
        if self.is_initialized:
            raise InputError(
                f"{self.path} already holds {self.description}. Choose another `out`, or continue "
                "that one with `firedamp resume`."
            )
        names = (*(() if self.is_partially_initialized else self.initial_files), *self.output_files)
        check_no_outputs(self.path, names, self.description.capitalize())

    def write_inputs(self, inputs: RunInputs) -> None:
        """Store `inputs` with copies of the model and structure, so the originals may change."""
        (self.path / _INITIALIZATION_MARKER).touch()
        (self / SETTINGS_FILE).unlink(missing_ok=True)
        write_mixture_files(inputs.molecules, self.path)
        sources = {}
        if inputs.model:
            if inputs.model_path is None:
                inputs.model.save(self / MODEL_FILE)
            else:
                link_file(inputs.model_path, self / MODEL_FILE)
            # A bundled model is stored by name, so that the settings file works in any directory.
            name = inputs.model_name if inputs.model_name in list_bundled_models() else MODEL_FILE
            sources = {"model": name, "model_fingerprint": inputs.model.fingerprint}
        if inputs.structure is not None:
            sources["start"] = _STRUCTURE_FILE
            with replace_atomically(self / _STRUCTURE_FILE) as temporary_path:
                ase.io.write(temporary_path, inputs.structure, format="traj")
        write_options(self / SETTINGS_FILE, inputs.options.to_stored_dict() | sources)

    def mark_initialized(self) -> None:
        """Call this once `completion_marker` has been written."""
        (self.path / _INITIALIZATION_MARKER).unlink(missing_ok=True)

    def write_run_options(self, options: RunOptions) -> None:
        """Replace the options in settings.toml, and keep its model and structure."""
        stored = read_options(self / SETTINGS_FILE)
        sources = {name: stored[name] for name in ("model", "model_fingerprint") if name in stored}
        start = {"start": _STRUCTURE_FILE} if "start" in stored else {}
        write_options(self / SETTINGS_FILE, options.to_stored_dict() | sources | start)

    def read_run_options(self) -> RunOptions:
        """Return the options in settings.toml."""
        path = self / SETTINGS_FILE
        stored = read_options(path)
        for name, info in RunOptions.model_fields.items():
            if info.is_required() and name not in stored:
                raise InputError(f"In {path}, {name} is missing. Put it back.")
        return RunOptions(**{key: stored[key] for key in RunOptions.model_fields if key in stored})

    def read_model(self, fingerprint: str | None = None) -> Model:
        """Load the stored model. It must have `fingerprint`, by default that in the settings."""
        model = _load_stored_model(self / MODEL_FILE)
        expected = fingerprint or read_options(self / SETTINGS_FILE).get("model_fingerprint")
        if expected and model.fingerprint != expected:
            self.reject_model(f"its fingerprint is {model.fingerprint}; expected {expected}")
        return model

    def reject_model(self, reason: str) -> NoReturn:
        """Raise the `InputError` for a stored model that was replaced."""
        raise InputError(
            f"{self / MODEL_FILE} is not the model that {self.path} began with: {reason}. Restore "
            'the original. For another model, start a new run with `start="final.extxyz"` and '
            "`model`."
        )

    def read_inputs(self, calculator: CalculatorSource = None) -> RunInputs:
        """Return what `write_inputs` stored, with any later change of the options.

        A stored reference to a calculator is never followed, so the caller supplies `calculator`.
        """
        options, stored = self.read_run_options(), read_options(self / SETTINGS_FILE)
        structure = None
        if "start" in stored:
            structure = load_initial_structure(
                self / _STRUCTURE_FILE, cell=None, keep_velocities=options.keep_velocities
            )
        model = None if options.calculator else self.read_model()
        name = stored.get("model", MODEL_FILE)
        _, molecules = read_mixture_files(options.mixture, self.path)
        return RunInputs(
            options, model, name, structure, calculator=calculator, molecules=molecules
        )
