"""Histories with prescribed bond changes."""

from dataclasses import replace

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.events import Reaction
from firedamp.analysis.frame_sampler import FrameSampler
from firedamp.analysis.run_metadata import ModelSummary, RunMetadata
from firedamp.chemistry.species_parser import parse_species
from support.synthetic import split_equation


def parse_reaction(equation):
    return Reaction(*map(tuple, split_equation(equation)))


def make_history(names, changes=(), volume=50_000.0, temperature=3000.0, duration=10_000):
    """Return the history of the molecules `names`, whose time indices are in fs."""
    graphs = [parse_species(name).graph for name in names]
    offsets = np.cumsum([0, *(len(graph.numbers) for graph in graphs)])
    numbers = np.concatenate([graph.numbers for graph in graphs])
    bonds = [np.add(b, offset) for g, offset in zip(graphs, offsets, strict=False) for b in g.bonds]
    time_indices = np.array([0, duration])
    return History(
        name="box",
        numbers=numbers,
        ids=np.arange(len(numbers)),
        time_unit_fs=1.0,
        has_time=True,
        lifetime=1,
        spacing_fs=1.0,
        time_indices=time_indices,
        steps=time_indices,
        volume=np.full(2, volume, float),
        temperature=np.full(2, temperature, float),
        initial_bonds=np.sort(np.reshape(bonds, (-1, 2)).astype(int)),
        changes=np.reshape(changes, (-1, 4)).astype(int),
        frame_sampler=FrameSampler(numbers, 1.0),
    )


def add_run_metadata(history, settings):
    """Return `history` as that of a run by `burn` with `settings`."""
    metadata = RunMetadata(
        system=history.name,
        status="finished",
        failure=None,
        closest_approach_A=0.8,
        wall_time_s=1.0,
        ns_per_day=1.0,
        settings=settings,
        model=ModelSummary(preset="compact", elements="CHO", level="dft", members=1),
    )
    return replace(history, metadata=metadata)
