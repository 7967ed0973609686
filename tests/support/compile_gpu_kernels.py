"""Compile every kernel of a run with the shipped model, for a compute capability, without a GPU."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from ase import Atoms

from firedamp.backends.cuda.compiler import compile_launch
from firedamp.backends.cuda.device import DeviceArray, Launch, Tiling
from firedamp.md.config import MDConfig
from firedamp.md.gpu.chunk_launcher import ChunkLauncher
from firedamp.md.state import create_system_state
from firedamp.potential.gpu.evaluator import GpuEvaluator
from firedamp.potential.model import load_model


class RecordingDevice:
    """A device that records launches and executes nothing."""

    name = "recorder"

    def __init__(self, capability):
        self.tiling, self.launches = Tiling(atoms=1, overlap=capability >= 90), {}

    def get_free_bytes(self):
        return 10**12

    def allocate_zeros(self, nbytes):
        return DeviceArray(0, (nbytes,), np.dtype(np.uint8), None)

    def allocate_pinned(self, nbytes):
        return np.zeros(nbytes, np.uint8)

    def upload(self, source, target):
        pass

    def record(self, commands):
        self.launches |= {c.kernel: c for c in commands if isinstance(c, Launch)}
        return lambda: lambda: None


def record_launches(model, atoms, capability, thermostat):
    device = RecordingDevice(capability)
    evaluator = GpuEvaluator(device, model, [atoms])
    evaluator.submit_evaluation(atoms.positions[None], range(1))
    config = MDConfig(
        temperature=300, timestep_fs=2, thermostat=thermostat, coupling_fs=100, seed=0
    )
    ChunkLauncher(
        evaluator, [create_system_state(model.card.elements, atoms, config)]
    ).launch_chunk(0, 1, 0)
    return list(device.launches.values())


if __name__ == "__main__":
    capability, atoms = int(sys.argv[1]), Atoms("CO", [[0, 0, 0], [0, 0, 1.1]])
    launches = record_launches(load_model(), atoms, capability, "langevin")
    with ThreadPoolExecutor(2) as threads:
        for code in threads.map(partial(compile_launch, capability=capability), launches):
            print(code.metadata.name, re.search(r"\.target (\w+)", code.asm["ptx"])[1])
