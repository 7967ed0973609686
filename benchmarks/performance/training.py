"""Training on one thread, on the same frames and in batches of the same size as DeePMD-kit."""

import sys
from collections.abc import Iterator
from pathlib import Path

from commands import format_duration, make_command_timer, make_output_path
from process_timing import run_and_measure

from firedamp.potential.model import load_model
from firedamp.training.metrics import compute_accuracy
from performance.context import BenchmarkContext, Row
from performance.deepmd import BATCH_SIZE, TRAINING_FILE, get_deepmd_trainer

_MIN_STEP_COUNT, _MAX_STEP_COUNT = 250, 64_000
_STEP_TIME_SCRIPT = f"""import os, sys, time, firedamp
times = []

def record_time(progress):
    times.append(time.process_time())
    if progress.step == 250:
        print((times[-1] - times[-201]) / 200, flush=True)
        os._exit(0)

options = dict(preset="deeppot-se", batch_size={BATCH_SIZE}, progress=record_time)
firedamp.train("{TRAINING_FILE}", out=sys.argv[1], **options)"""


def benchmark_frame_rate(context: BenchmarkContext) -> Iterator[Row]:
    def measure_rate() -> float:
        output = run_and_measure(
            sys.executable, "-c", _STEP_TIME_SCRIPT, make_output_path(), directory=Path()
        )[0]
        return BATCH_SIZE / float(output.split()[-1])

    peer_rate = get_deepmd_trainer(context).frames_per_second
    (own_rate,) = context.measure_medians(measure_rate)
    rates = f"{own_rate:,.0f} frames/s", f"DeePMD-kit, {peer_rate:,.0f} frames/s"
    yield Row("Training `deeppot-se`", *rates, f"{own_rate / peer_rate:.1f}×", "4×")


def benchmark_time_to_error(context: BenchmarkContext) -> Iterator[Row]:
    """A fit's schedule depends on its length, so whole commands of doubling lengths are tried."""
    deepmd, minutes = get_deepmd_trainer(context), context.options.minutes
    labels = deepmd.validation
    target_error = compute_accuracy(load_model(deepmd.converted_path), labels).force.mae
    steps, error = _MIN_STEP_COUNT, float("inf")
    while error > target_error and steps <= _MAX_STEP_COUNT:
        model = make_output_path(".npz")
        seconds = make_command_timer("train", TRAINING_FILE, "--steps", steps, "--out", model)()
        steps, error = 2 * steps, compute_accuracy(load_model(model), labels).force.mae
    yield Row(
        "Training `compact` to DeePMD-kit's force error",
        f"{error:.3f} eV/Å",
        f"DeePMD-kit, {target_error:.3f} eV/Å in {minutes:g} min",
        format_duration(seconds) if error <= target_error else "Not reached",
        "60 s, for its 20 min",
    )
