"""What the jobs share: the options, the half-burnt box, and the result row."""

from argparse import Namespace
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import ase.io
import numpy as np
from ase import Atoms

import firedamp
from firedamp.md.lammps import find_force_field, find_lammps


class Row(NamedTuple):
    job: str
    firedamp: str
    against: str = ""
    result: str = ""
    target: str = ""


class BenchmarkContext:
    def __init__(self, options: Namespace) -> None:
        self.options, self.model = options, options.model
        self.lammps = find_lammps(options.lmp)
        self.force_field = find_force_field(options.force_field, self.lammps).absolute()
        self.nitrogen_force_field = find_force_field(
            options.nitrogen_force_field, self.lammps
        ).absolute()
        self.peer_versions: set[str] = set()  # the versions of those that ran

    @cached_property
    def box(self) -> Atoms:
        path = self.options.box
        if path is None:
            run = firedamp.burn(temperature=4000, time="50ps", model=self.model, out="half-burnt")
            path = run.folder / "final.extxyz"
        atoms = ase.io.read(path)
        return Atoms(atoms.numbers, atoms.get_positions(wrap=True), cell=atoms.cell, pbc=True)

    def measure_medians(self, *jobs: Callable[[], Any]) -> list[Any]:
        """Return each job's median result. Repeats are interleaved, so that load affects all."""
        rounds = [[job() for job in jobs] for _ in range(self.options.repeats)]
        return [_compute_median(results) for results in zip(*rounds, strict=True)]


def _compute_median(results: tuple[Any, ...]) -> Any:
    """Of numbers, or of each field of named tuples."""
    median, first = np.median(results, axis=0), results[0]
    return first._make(median) if isinstance(first, tuple) else float(median)
