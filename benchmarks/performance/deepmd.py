"""DeePMD-kit at its fastest: TensorFlow in float32, with `sel` no larger than the box needs."""

import json
import re
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from commands import make_output_path
from process_timing import run_and_measure

import firedamp
from firedamp.dataset.label_store import LabelFile
from firedamp.dataset.labels import read_labels, split_labels
from firedamp.geometry.neighbours import find_pairs
from firedamp.potential.architecture import DeepPotSE
from performance.context import BenchmarkContext
from performance.engines import ELEMENTS

BATCH_SIZE = 32  # frames
TRAINING_FILE = "training.extxyz"
_PAPER = DeepPotSE()
_SEL_MARGIN = 3  # of each element, since the atoms move
_TRIAL_STEPS = 150
# Its reports then give CPU time, so that other jobs do not shorten its training.
_DP_SCRIPT = "import time, deepmd.main; time.time = time.process_time; deepmd.main.main()"


class DeepMDTrainer:
    """Trains the paper's architecture, unless the directory of `--weights` already has it."""

    def __init__(self, context: BenchmarkContext) -> None:
        self._context, self.bin_directory = context, context.options.deepmd / "bin"
        self._weights_directory = context.options.weights or make_output_path().parent.absolute()
        self._weights_directory.mkdir(parents=True, exist_ok=True)
        training, self.validation = split_labels(read_labels([context.options.labels]), 0.1)
        LabelFile(Path(TRAINING_FILE), training[0].level).add_labels(training)
        firedamp.convert(TRAINING_FILE, "systems", elements=",".join(ELEMENTS))
        context.peer_versions.add(
            re.search(r"DeePMD-kit v\S+", self._run_dp(Path(), "--version"))[0]
        )

    @cached_property
    def frames_per_second(self) -> float:
        """The first report covers the building of its graph, so it is excluded."""

        def measure_rate() -> float:
            seconds = re.findall(r"total wall time = ([\d.]+)", self._train(_TRIAL_STEPS)[1])
            return BATCH_SIZE * _TRIAL_STEPS / 3 / np.mean([float(s) for s in seconds[-2:]])

        return self._context.measure_medians(measure_rate)[0]

    @property
    def frozen_path(self) -> Path:
        path = self._weights_directory / "frozen.pb"
        if not path.exists():
            steps = 60 * self._context.options.minutes * self.frames_per_second / BATCH_SIZE
            directory = self._train(max(round(steps), _TRIAL_STEPS), neighbour_statistics=True)[0]
            self._run_dp(directory, "freeze", "-o", path)
        return path

    @property
    def compressed_path(self) -> Path:
        path = self._weights_directory / "compressed.pb"
        if not path.exists():
            self._run_dp(make_output_path().parent, "compress", "-i", self.frozen_path, "-o", path)
        return path

    @property
    def converted_path(self) -> Path:
        path = self._weights_directory / "model.dp"
        if not path.exists():
            self._run_dp(make_output_path().parent, "convert-backend", self.frozen_path, path)
        return path

    def _run_dp(self, directory: Path, *arguments: object) -> str:
        python = self.bin_directory / "python"
        return run_and_measure(python, "-c", _DP_SCRIPT, *arguments, directory=directory)[0]

    def _train(self, steps: int, *, neighbour_statistics: bool = False) -> tuple[Path, str]:
        """Compressing needs the statistics of the neighbours."""
        directory = make_output_path().parent.absolute()
        (directory / "input.json").write_text(json.dumps(self._build_input(steps)))
        options = [] if neighbour_statistics else ["--skip-neighbor-stat"]
        return directory, self._run_dp(directory, "train", "input.json", *options)

    def _build_input(self, steps: int) -> dict:
        """The learning rate decays fully within `steps`, however small that is."""
        common = {"precision": "float32", "seed": 1}
        descriptor = {
            "type": "se_e2_a",
            "sel": self._compute_sel(),
            "rcut": _PAPER.cutoff,
            "rcut_smth": _PAPER.smooth_from,
            "neuron": _PAPER.embedding,
            "axis_neuron": _PAPER.axis,
        }
        return {
            "model": {
                "type_map": ELEMENTS,
                "descriptor": descriptor | common,
                "fitting_net": {"neuron": _PAPER.hidden, "resnet_dt": True} | common,
                "data_stat_nbatch": 1,
            },
            "learning_rate": {"start_lr": 1e-3, "stop_lr": 1e-5, "decay_steps": steps // 100},
            "loss": {"start_pref_e": 0.02, "limit_pref_e": 1, "start_pref_f": 1000},
            "training": {
                "training_data": {
                    "systems": str(Path("systems").absolute()),
                    "batch_size": BATCH_SIZE,
                },
                "numb_steps": steps,
                "disp_freq": steps // 3,
                "save_freq": 0,  # at the end only
                "seed": 1,
            },
        }

    def _compute_sel(self) -> list[int]:
        box = self._context.box
        pairs, symbols = find_pairs(box, _PAPER.cutoff), np.array(box.get_chemical_symbols())
        centres = (pairs.centre[symbols[pairs.neighbour] == element] for element in ELEMENTS)
        return [int(np.bincount(indices).max()) + _SEL_MARGIN for indices in centres]


get_deepmd_trainer = cache(DeepMDTrainer)
