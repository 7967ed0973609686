"""The atom mapping and the starting geometries that the frames of an MD event give."""

from collections.abc import Sequence

import numpy as np

from firedamp.analysis.frame_sampler import EventFrames
from firedamp.chemistry.bond_criteria import CLUSTER_BOND_RATIO
from firedamp.kinetics.saddles.coordinates import compute_distance_ratios
from firedamp.kinetics.saddles.mappings import (
    MAX_BOND_CHANGES,
    AtomMapping,
    compute_graph_key,
    join_molecules,
    sort_bonds,
)

_MAX_GEOMETRIES = 4


def read_event(
    frames: EventFrames, reactants: Sequence[str], products: Sequence[str]
) -> tuple[AtomMapping, np.ndarray] | None:
    """Return the mapping of an event, and geometries [geometry, atom, 3] from its transition.

    Args:
        frames: The event, in either direction.
        reactants: SMILES strings.
        products: SMILES strings.

    Returns:
        None unless the frames show both sides, with at most `MAX_BOND_CHANGES` between them.
    """
    positions = np.asarray(frames.positions, float)
    ratios = (compute_distance_ratios(frames.numbers, frame) for frame in positions)
    bonds = [sort_bonds(np.argwhere(np.triu(r < CLUSTER_BOND_RATIO, 1))) for r in ratios]
    keys = np.array([compute_graph_key(frames.numbers, frame_bonds) for frame_bonds in bonds])
    before, after = (
        np.flatnonzero(keys == compute_graph_key(graph.numbers, graph.bonds))
        for graph in map(join_molecules, (reactants, products))
    )
    if not len(before) or not len(after):
        return None
    first, last = min(((a, b) for a in before for b in after), key=lambda p: abs(p[0] - p[1]))
    mapping = AtomMapping(tuple(frames.numbers), bonds[first], bonds[last])
    if len(mapping.reacting_bonds) > MAX_BOND_CHANGES:
        return None
    return mapping, positions[
        np.unique(np.linspace(first, last, _MAX_GEOMETRIES).round().astype(int))
    ]
