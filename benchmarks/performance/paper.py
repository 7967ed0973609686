"""The paper's architecture, with weights that DeePMD-kit trained, in both programs."""

from collections.abc import Iterator
from functools import partial

from commands import format_duration

import firedamp
from performance.context import BenchmarkContext, Row
from performance.deepmd import get_deepmd_trainer
from performance.engines import ELEMENTS, MDSystem

_STEPS, _DEEPMD_STEPS = 400, 80
# In fs. A briefly trained model has no repulsive core, so atoms that moved further might fuse.
_TIMESTEP = 0.02


def benchmark_paper_model(context: BenchmarkContext) -> Iterator[Row]:
    deepmd, system = get_deepmd_trainer(context), MDSystem(context.box, timestep=_TIMESTEP)
    potential = f'pair_style deepmd "{deepmd.compressed_path}"\npair_coeff * * {" ".join(ELEMENTS)}'
    potential += "\nneighbor 1 bin\nneigh_modify every 5 delay 0 check yes"
    own_cost, peer_cost = context.measure_medians(
        partial(system.time_firedamp, deepmd.converted_path, _STEPS),
        partial(
            system.time_lammps, [deepmd.bin_directory / "lmp"], "metal", potential, _DEEPMD_STEPS
        ),
    )
    against = f"DeePMD-kit, compressed, {format_duration(peer_cost.seconds)}"
    ratio = f"{peer_cost.seconds / own_cost.seconds:.1f}×"
    yield Row(
        "A step with the paper's architecture",
        format_duration(own_cost.seconds),
        against,
        ratio,
        "8×",
    )
    forces = firedamp.Calculator(deepmd.converted_path, threads=1).get_forces(system.atoms)
    difference = f"{abs(forces - system.read_lammps_forces()).max():.1e} eV/Å"
    yield Row("Its largest difference in a force", "", "The same", difference, "1e-3 eV/Å")
