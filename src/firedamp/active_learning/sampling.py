"""The first trajectories of a campaign."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from ase import Atoms

from firedamp.active_learning.config import (
    COUPLING_FS,
    CampaignConfig,
    CampaignRun,
    resolve_file_name,
)
from firedamp.active_learning.exploration import run_exploration
from firedamp.chemistry.graphs import compute_short_hash
from firedamp.chemistry.mixtures import scale_mixture
from firedamp.dataset.label_store import write_frames
from firedamp.io.trajectories import Trajectory
from firedamp.md.config import MDConfig
from firedamp.md.lammps import ReaxffRun, check_element_coverage, find_force_field, find_lammps
from firedamp.md.quench import run_quench
from firedamp.parallel.executor import Executor, run_required_tasks
from firedamp.parallel.tasks import Task
from firedamp.potential.model import Model, load_model
from firedamp.simulation.structure_stream import iterate_structures
from firedamp.utils.errors import InputError
from firedamp.utils.optional_dependencies import require_extra
from firedamp.utils.progress import ignore_progress

_DEFAULT_TIMES_FS = {"reaxff": 5000.0, "model": 20_000.0, "xtb": 1000.0}
_XTB_ATOM_COUNT = 24


class TrajectorySampler:
    """Runs the trajectories of `[sampling]`.

    Attributes:
        method: reaxff, model, xtb or none. The constructor raises `InputError` if it is unusable.
    """

    def __init__(self, config: CampaignConfig) -> None:
        self._config, self._settings = config, config.settings.sampling
        self._elements = {e for run in config.runs for s in run.mixture for e in s.composition}
        self._provided = [
            Trajectory([path], elements=self._settings.elements)
            for path in self._settings.trajectories
        ]
        for trajectory in self._provided:
            config.card.get_atom_types(next(iterate_structures(trajectory)).numbers)
        is_auto = self._settings.method == "auto"
        self.method = self._select_method() if is_auto else self._settings.method
        if self.method == "reaxff":
            self._find_reaxff()
        elif self.method == "model":
            self._load_model()
        elif self.method == "xtb":
            require_extra("quantum", "Sampling by xTB", "tblite")
        elif not self._provided and not config.initial_labels:
            raise InputError('With sampling.method = "none", give sampling.trajectories.')

    def sample_frames(
        self, directory: Path, executor: Executor, progress: Callable[[float], None]
    ) -> Iterator[Atoms]:
        """Run the missing trajectories; return the frames of the user's and all in `directory`."""
        runs = [] if self.method == "none" else self._config.runs
        suffix = "dump" if self.method == "reaxff" else "extxyz"
        runs_by_path = {
            directory / f"{compute_short_hash(run.title)}.{suffix}": run for run in runs
        }
        missing = [path for path in runs_by_path if not path.exists()]
        tasks = [self._build_task(runs_by_path[path], path) for path in missing]
        progress(0)
        for count, (index, frames) in enumerate(run_required_tasks(executor, tasks), start=1):
            if frames:  # LAMMPS writes its own file
                write_frames(missing[index], frames)
            progress(count / len(tasks))
        paths = sorted([*directory.glob("*.extxyz"), *directory.glob("*.dump")])
        trajectories = self._provided + [Trajectory([path]) for path in paths]
        return (frame for trajectory in trajectories for frame in iterate_structures(trajectory))

    def _select_method(self) -> str:
        if self._provided:
            return "none"
        if self._settings.model or self._config.initial_model:
            return "model"
        if "force_field" in self._settings.model_fields_set:
            return "reaxff"
        for method, check_usable in ("reaxff", self._find_reaxff), ("model", self._load_model):
            with suppress(InputError):
                check_usable()
                return method
        return "xtb"

    def _find_reaxff(self) -> tuple[Path, Path]:
        """Return the LAMMPS program and the force field's file."""
        lammps = find_lammps("lmp")
        name = resolve_file_name(self._config.base_directory, self._settings.force_field)
        force_field = find_force_field(name, lammps)
        check_element_coverage(force_field, self._elements)
        return lammps, force_field.resolve()

    def _load_model(self) -> Model:
        config, name = self._config, self._settings.model
        source = resolve_file_name(config.base_directory, name) if name else config.initial_model
        model = load_model(source)
        model.card.get_atom_types(Atoms(sorted(self._elements)).numbers)
        return model

    def _build_task(self, run: CampaignRun, path: Path) -> Task:
        settings, seed = self._settings, self._config.derive_seed("sample", run.title)
        times_fs = settings.time or _DEFAULT_TIMES_FS[self.method], settings.save_every
        if self.method == "xtb":
            small_run = run._replace(mixture=scale_mixture(run.mixture, _XTB_ATOM_COUNT))
            return partial(
                _sample_with_xtb, small_run.build_box(seed), run.temperature, *times_fs, seed
            )
        box = run.build_box(seed)
        md_config = MDConfig(
            temperature=run.temperature,
            timestep_fs=settings.timestep,
            thermostat="berendsen",
            coupling_fs=COUPLING_FS,
            seed=seed,
        )
        if self.method == "model":
            return partial(_sample_with_model, self._load_model(), box, md_config, *times_fs)
        reaxff = ReaxffRun(*self._find_reaxff(), box, md_config, path.resolve())
        step_count, frame_interval = map(md_config.count_steps, times_fs)
        return partial(reaxff.write_trajectory, step_count, frame_interval, ignore_progress)


def _sample_with_model(
    model: Model, box: Atoms, config: MDConfig, time_fs: float, frame_interval_fs: float
) -> list[Atoms]:
    return run_exploration(model, box, config, time_fs, frame_interval_fs, None).frames or [box]


def _sample_with_xtb(
    box: Atoms, temperature: float, time_fs: float, frame_interval_fs: float, seed: int
) -> list[Atoms]:
    from firedamp.labelling.xtb import TightBindingEvaluator

    evaluate = TightBindingEvaluator(box).evaluate
    return run_quench(evaluate, box, temperature, time_fs, frame_interval_fs, seed)
