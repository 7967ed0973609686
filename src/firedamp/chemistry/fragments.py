"""The molecules of a single non-periodic frame, in which no bond has a history."""

import numpy as np
from ase import Atoms

from firedamp.chemistry.bond_criteria import FORMATION_RATIO, OPEN_BABEL_TOLERANCE
from firedamp.chemistry.elements import get_bond_radii


def compute_distance_ratios(cluster: Atoms, tolerance: float = 0.0) -> np.ndarray:
    """Return [atom, atom] the distances less `tolerance` Å, divided by the sums of bond radii.

    The diagonal is infinite.
    """
    radii = get_bond_radii(cluster.numbers)
    distances = np.linalg.norm(cluster.positions[:, None] - cluster.positions, axis=2)
    np.fill_diagonal(distances, np.inf)
    return (distances - tolerance) / (radii[:, None] + radii)


def compute_bond_matrix(cluster: Atoms) -> np.ndarray:
    """Return the boolean adjacency matrix [atom, atom] of the bonds of `cluster`."""
    return compute_distance_ratios(cluster) < FORMATION_RATIO


def find_fragments(
    cluster: Atoms,
    max_ratio: float = FORMATION_RATIO,
    tolerance: float = 0.0,
    *,
    allow_bridging_hydrogen: bool = True,
) -> list[tuple[int, ...]]:
    """Return the atom indices of each molecule, ordered by their lowest index.

    Args:
        cluster: The atoms; a cell is ignored.
        max_ratio: A bond is shorter than this multiple of the sum of the bond radii,
        tolerance: plus this length in Å.
        allow_bridging_hydrogen: If False, a hydrogen atom keeps only its bond of lowest ratio.
    """
    ratios = compute_distance_ratios(cluster, tolerance)
    is_connected = (ratios < max_ratio) | np.eye(len(cluster), dtype=bool)
    if not allow_bridging_hydrogen:
        is_bridge = (cluster.numbers == 1) & (ratios > ratios.min(axis=0))
        np.fill_diagonal(is_bridge, False)
        is_connected &= ~is_bridge & ~is_bridge.T
    # For a few atoms, the transitive closure by squaring is faster than a graph library.
    while ((squared := is_connected @ is_connected.astype(np.float32) > 0) != is_connected).any():
        is_connected = squared
    roots = sorted(set(is_connected.argmax(axis=1)))
    return [tuple(np.flatnonzero(is_connected[root]).tolist()) for root in roots]


def assign_rule_spins(cluster: Atoms) -> dict[tuple[int, ...], int]:
    """Return the number of unpaired electrons of each molecule, by its atom indices.

    The paper's rule is the lowest possible number, except for two in O2.
    """
    spins = {}
    for indices in find_fragments(cluster, max_ratio=1.0, tolerance=OPEN_BABEL_TOLERANCE):
        numbers = cluster.numbers[list(indices)].tolist()
        spins[indices] = 2 if numbers == [8, 8] else sum(numbers) % 2
    return spins
