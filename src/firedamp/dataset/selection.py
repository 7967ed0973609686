"""Selecting a diverse subset of all the clusters in a stream of frames."""

import numpy as np
from ase import Atoms
from pydantic import Field

from firedamp.dataset.cluster_extraction import ClusterExtractor, format_composition, unpad_cluster
from firedamp.dataset.defaults import SelectionMethod
from firedamp.dataset.diversity import SpectrumSet, compute_coulomb_spectra, select_diverse_rows
from firedamp.utils.settings import Settings


class SelectionConfig(Settings):
    """The parameters of cluster selection.

    Attributes:
        cutoff: A cluster has every molecule with an atom within this distance of its centre, in Å.
        max_atoms: Larger clusters are skipped.
        per_class: The number of K-Means groups in each class of centre atoms.
        per_group: The number of clusters drawn from each group.
        method: "random" draws `per_class` × `per_group` clusters uniformly, ignoring classes.
    """

    cutoff: float = Field(ge=0, le=12)
    max_atoms: int = Field(ge=1, le=500)
    per_class: int = Field(ge=1, le=10**6)
    per_group: int = Field(ge=1, le=10**6)
    method: SelectionMethod

    @property
    def reservoir_capacity(self) -> int:
        """The number of candidates to keep for each class; K-Means reads only a sample."""
        requested_count = self.per_class * self.per_group
        return max(min(100 * requested_count, 50_000), 3 * requested_count)


class _Reservoir:
    """A uniform sample of all the candidates of one class (reservoir sampling, algorithm R)."""

    def __init__(self, name: str, capacity: int, max_atoms: int) -> None:
        self.name, self.candidate_count, self._capacity = name, 0, capacity
        self.numbers = np.zeros((0, max_atoms), np.uint8)
        self.positions = np.zeros((0, max_atoms, 3), np.float32)
        self.origins = np.zeros((0, 2), np.int64)  # frame index, centre atom

    def add_candidates(
        self,
        extractor: ClusterExtractor,
        frame_index: int,
        centres: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        indices, capacity = self.candidate_count + np.arange(len(centres)), self._capacity
        self.candidate_count += len(centres)
        if len(self.numbers) < min(self.candidate_count, capacity):
            row_count = min(2 * self.candidate_count, capacity)
            for array in self.numbers, self.positions, self.origins:
                array.resize((row_count, *array.shape[1:]), refcheck=False)
        rows = np.where(indices < capacity, indices, rng.random(len(indices)) * (indices + 1))
        centres, rows = centres[rows < capacity], rows[rows < capacity].astype(int)
        extractor.copy_clusters(centres, rows, self.numbers, self.positions)
        self.origins[rows, 0], self.origins[rows, 1] = frame_index, centres

    def get_cluster(self, row: int) -> Atoms:
        cluster = unpad_cluster(self.numbers[row], self.positions[row])
        frame_index, centre = self.origins[row].tolist()
        cluster.info = {"class": self.name, "molecules": format_composition(cluster)}
        cluster.info |= {"frame": frame_index, "centre": centre}
        return cluster


class ClusterSelector:
    """Samples the clusters of frames, in memory that does not grow with the number of frames.

    Attributes:
        frame_count: The number of frames added.
        oversized_count: The number of their clusters that exceed `config.max_atoms`.
    """

    def __init__(self, config: SelectionConfig, rng: np.random.Generator) -> None:
        self._config, self._rng = config, rng
        self._reservoirs: dict[int, _Reservoir] = {}  # by class hash; 0 if classes are ignored
        self.frame_count = self.oversized_count = 0

    @property
    def candidate_counts(self) -> dict[str, int]:
        """The number of clusters seen so far, by class name."""
        return {r.name: r.candidate_count for r in self._reservoirs.values()}

    def add_frame(self, frame: Atoms) -> None:
        """Add the cluster around each atom of `frame` as a candidate."""
        config = self._config
        extractor = ClusterExtractor(frame, config.cutoff, config.max_atoms)
        eligible = np.flatnonzero(extractor.sizes <= config.max_atoms)
        classes = extractor.classes[eligible] * (config.method == "classes")
        for key in np.unique(classes).tolist():
            centres = eligible[classes == key]
            if key not in self._reservoirs:
                name = extractor.get_class_name(centres[0]) if key else "any"
                capacity = config.reservoir_capacity
                self._reservoirs[key] = _Reservoir(name, capacity, config.max_atoms)
            self._reservoirs[key].add_candidates(extractor, self.frame_count, centres, self._rng)
        self.frame_count += 1
        self.oversized_count += len(frame) - len(eligible)

    def select_clusters(self, known: SpectrumSet, total: int | None = None) -> list[Atoms]:
        """Return diverse clusters of each class, the rarest class first.

        Args:
            known: Clusters to exclude. The selected ones are added to it.
            total: Replaces the configured counts. It is divided evenly among the classes, and
                the shortfall of one class among those that follow it.
        """
        config, selected = self._config, list[Atoms]()
        reservoirs = sorted(self._reservoirs.values(), key=lambda r: (r.candidate_count, r.name))
        for index, reservoir in enumerate(reservoirs):
            group_count, per_group = config.per_class, config.per_group
            if total is not None:  # a ceiling division
                group_count, per_group = -((len(selected) - total) // (len(reservoirs) - index)), 1
            if config.method == "random":
                group_count, per_group = 1, group_count * per_group
            if group_count * per_group:
                numbers = reservoir.numbers[: reservoir.candidate_count]
                spectra = compute_coulomb_spectra(numbers, reservoir.positions)
                rows = select_diverse_rows(spectra, group_count, per_group, known, self._rng)
                selected += map(reservoir.get_cluster, rows)
        return selected
