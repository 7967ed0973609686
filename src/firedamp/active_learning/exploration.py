"""Finding structures on which a committee disagrees: by MD, and by a search for holes."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from ase import Atoms

from firedamp.chemistry.bond_criteria import MIN_CANDIDATE_RATIO
from firedamp.chemistry.elements import get_bond_radii
from firedamp.dataset.close_contacts import compute_min_distance_ratio, generate_close_contacts
from firedamp.dataset.cluster_extraction import ClusterExtractor, format_composition
from firedamp.geometry.neighbours import find_pairs
from firedamp.md.backends import move_to_device
from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.integrator import draw_thermal_velocities
from firedamp.md.minimization import PARTIAL_ITERATION_COUNTS, minimize_clusters
from firedamp.md.state import MDEngine, PauseSchedule
from firedamp.potential.model import Model
from firedamp.utils.errors import UnphysicalError

DEVIATION_EDGES = np.geomspace(0.01, 10, 31)  # eV/Å; the outer bins are open
ENERGY_LENGTH = 0.15  # Å; a deviation in energy counts as a force over this distance
_STRIDE_FS, _CHECK_INTERVAL_FS = 4.0, 20.0  # between stored positions, and between deviations
_FAILURE_LOOKBACK_STRIDES = 0, 1, 2, 4, 7, 12, 20, 35, 60, 90
_CENTRES_PER_CHECK = 4
_MAX_FAILURES = 4
_CUTOFF_SCALES = 1, 0.85, 0.7, 0  # tried in turn, until a cluster is small enough


class CandidateLimits(NamedTuple):
    """Which clusters an exploration returns."""

    min_deviation: float  # eV/Å, of the central atom's force
    max_deviation: float
    cutoff: float  # Å
    max_atoms: int
    max_candidates: int  # per run, on average


@dataclass
class ExplorationResult:
    """The result of one MD run or search.

    Attributes:
        clusters: Each one's `info` has a `deviation` in eV/Å, and a `kind`: "doubt" (high
            deviation), "failure", "hole" or "encounter" (on a reaction path).
        frames: The trajectory.
        failures: The error message of each instability.
        deviation_counts: A histogram of the atoms' force deviations, over `DEVIATION_EDGES`.
        high_deviation_count: The number of those above `CandidateLimits.min_deviation`.
    """

    clusters: list[Atoms] = field(default_factory=list)
    frames: list[Atoms] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    deviation_counts: np.ndarray = field(
        default_factory=lambda: np.zeros(len(DEVIATION_EDGES) - 1, int)
    )
    high_deviation_count: int = 0


def rotate_members(model: Model, member: int) -> Model:
    """Return the committee with `member`, modulo its size, as the first."""
    member %= len(model.members)
    return Model(model.card, model.members[member:] + model.members[:member])


def run_exploration(
    model: Model,
    box: Atoms,
    config: MDConfig,
    time_fs: float,
    frame_interval_fs: float,
    limits: CandidateLimits | None,
    deadline: float = np.inf,
    device: str = "cpu",
) -> ExplorationResult:
    """Run MD with the first member. After an instability, restart from `box` with new velocities.

    Args:
        model: The committee.
        box: The initial structure.
        config: The MD parameters.
        time_fs: The simulated time, over all restarts.
        frame_interval_fs: The time between the result's frames.
        limits: With None, no deviations are computed and no clusters extracted.
        deadline: By `time.time`. The run ends there.
        device: auto, cpu or cuda.
    """
    result, rng = ExplorationResult(), np.random.default_rng(config.seed)
    stride_fs = config.count_steps(_STRIDE_FS) * config.timestep_fs
    stride_count, check_interval, frame_interval = (
        max(round(span / stride_fs), 1) for span in (time_fs, _CHECK_INTERVAL_FS, frame_interval_fs)
    )
    stride = 0
    while stride < stride_count and len(result.failures) < _MAX_FAILURES:
        recent_positions = deque([box.positions], maxlen=_FAILURE_LOOKBACK_STRIDES[-1] + 1)
        try:
            for engine in _iterate_strides(model, box, config, stride_count - stride, rng, device):
                recent_positions.appendleft(engine.positions.copy())
                if limits and stride % check_interval == 0:
                    draw = rng.random() * _CENTRES_PER_CHECK * stride_count / check_interval
                    deviations = engine.compute_deviation()
                    _count_deviations(result, deviations, limits)
                    if draw < limits.max_candidates:
                        frame = _make_frame(box, engine.positions)
                        result.clusters += _extract_candidates(frame, deviations, limits, rng)
                if stride % frame_interval == 0:
                    result.frames.append(_make_frame(box, engine.positions))
                stride += 1
                if time.time() > deadline:
                    return result
        except UnphysicalError as error:
            result.failures.append(str(error))
            if limits:
                result.clusters += extract_failure_clusters(box, recent_positions, limits)
    return result


def extract_failure_clusters(
    box: Atoms, recent_positions: Sequence[np.ndarray], limits: CandidateLimits
) -> list[Atoms]:
    """Return clusters around the atom that ended with the closest contacts, at earlier times.

    The deviation plays no part, since all members may share a hole. `recent_positions` starts
    with the latest.
    """
    radii = get_bond_radii(box.numbers)
    centre, neighbour, vectors = find_pairs(_make_frame(box, recent_positions[0]), 3.0)
    closeness = (radii[centre] + radii[neighbour]) / np.linalg.norm(vectors, axis=1).clip(0.01)
    atom = int((np.bincount(centre, closeness**4, len(box)) / radii).argmax())
    path = [recent_positions[k] for k in _FAILURE_LOOKBACK_STRIDES if k < len(recent_positions)]
    if len(path) > 1:  # the collapse itself may take less than a stride
        path += list(np.linspace(path[0], path[1], 5)[1:-1])
    frames = (_make_frame(box, positions) for positions in path)
    clusters = [c for frame in frames for c in _extract_clusters(frame, [atom], limits).values()]
    for cluster in clusters:
        cluster.info |= {"kind": "failure", "deviation": np.inf}
    return clusters


def search_holes(
    model: Model, clusters: Sequence[Atoms], start_count: int, seed: int
) -> ExplorationResult:
    """Partly minimize compressed `clusters` with the first member, and compare the others there."""
    result, rng = ExplorationResult(), np.random.default_rng(seed)
    starts = generate_close_contacts(clusters, start_count, rng)
    for minimum in minimize_clusters(
        model, starts, rng.choice(PARTIAL_ITERATION_COUNTS, len(starts))
    ):
        if compute_min_distance_ratio(minimum.cluster) > MIN_CANDIDATE_RATIO:
            deviation = minimum.deviation + max(minimum.depth, 0) / ENERGY_LENGTH
            minimum.cluster.info |= {"kind": "hole", "deviation": round(deviation, 4)}
            result.clusters.append(minimum.cluster)
    return result


def _iterate_strides(
    model: Model,
    box: Atoms,
    config: MDConfig,
    stride_count: int,
    rng: np.random.Generator,
    device: str,
) -> Iterator[MDEngine]:
    """Yield the engine after each stride, and once more at an instability before raising it."""
    atoms, stride_steps = box.copy(), config.count_steps(_STRIDE_FS)
    draw_thermal_velocities(atoms, config.temperature, rng)
    cpu_engine = CpuEngine(model, atoms, config, threads=1)
    engine: MDEngine = cpu_engine
    try:
        cpu_engine.thermalize_vibrations()
        schedule = PauseSchedule(lambda step: step + stride_steps)
        (engine,) = move_to_device(device, model, [cpu_engine], schedule)
        for _ in range(stride_count):
            engine.run_steps(stride_steps)
            yield engine
    except UnphysicalError:
        if np.isfinite(engine.positions).all():
            yield engine
        raise


def _make_frame(box: Atoms, positions: np.ndarray) -> Atoms:
    return Atoms(box.numbers, positions, cell=box.cell, pbc=box.pbc)


def _count_deviations(
    result: ExplorationResult, deviations: np.ndarray, limits: CandidateLimits
) -> None:
    bin_indices = np.searchsorted(DEVIATION_EDGES[1:-1], deviations)
    result.deviation_counts += np.bincount(bin_indices, minlength=len(result.deviation_counts))
    result.high_deviation_count += int((deviations > limits.min_deviation).sum())


def _extract_candidates(
    frame: Atoms, deviations: np.ndarray, limits: CandidateLimits, rng: np.random.Generator
) -> list[Atoms]:
    """Return clusters around the worst atom within the limits, and around some random ones."""
    eligible = np.flatnonzero(
        (deviations > limits.min_deviation) & (deviations < limits.max_deviation)
    )
    if not len(eligible):
        return []
    centres = {
        eligible[deviations[eligible].argmax()],
        *rng.choice(eligible, _CENTRES_PER_CHECK - 1),
    }
    clusters = _extract_clusters(frame, sorted(centres), limits)
    for centre, cluster in clusters.items():
        cluster.info |= {"kind": "doubt", "deviation": round(deviations[centre], 4)}
    return list(clusters.values())


def _extract_clusters(
    frame: Atoms, centres: Sequence[int], limits: CandidateLimits
) -> dict[int, Atoms]:
    clusters: dict[int, Atoms] = {}
    for cutoff in limits.cutoff * np.array(_CUTOFF_SCALES):
        if remaining := [centre for centre in centres if centre not in clusters]:
            extractor = ClusterExtractor(frame, cutoff, limits.max_atoms)
            clusters |= {c: cluster for c in remaining if (cluster := extractor.extract_cluster(c))}
    for cluster in clusters.values():
        cluster.info["molecules"] = format_composition(cluster)
    return {
        c: cluster
        for c, cluster in clusters.items()
        if compute_min_distance_ratio(cluster) > MIN_CANDIDATE_RATIO
    }
