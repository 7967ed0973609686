"""Validation of a trajectory's cell against the jumps of wrapped coordinates.

When one atom of a bond is wrapped, the pair's separation becomes the bond vector plus a lattice
vector of the true cell. Such separations lie on a sphere about that lattice vector, with the bond
length as its radius, however far apart the frames are. A sphere whose centre is no lattice vector
of the assumed cell shows that the cell is missing or wrong, and gives the right one.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from ase.geometry import cell_to_cellpar

from firedamp.geometry.cells import apply_minimum_image

_MIN_JUMP = 4.0  # Å along an axis between two frames; also bounds an unsplit bond's length
# Of the coordinates' smallest extent. Wrapping crosses all of it, so a shorter step is free flight.
_MIN_JUMP_FRACTION = 0.25
_BATCH_SIZE = 192  # split bonds in one fit
_BACKOFF_FACTOR = 8  # after a batch that ends at frame i, the next starts at this multiple of i
_ATOM_FRAME_BUDGET = 200_000  # examined in full; later, one frame in `_BACKOFF_FACTOR`
_CLUSTER_RADIUS = 3.0  # Å
_LENGTH_TOLERANCE = 0.3  # Å; about three standard deviations of a hot bond's change in length
_MIN_LENGTH_BIAS, _MIN_CELL_ERROR = 0.1, 0.15  # Å; smaller errors are accepted
# Of a sphere's points beyond those that fix it, this fraction and this number must lie on it.
_MIN_INLIER_FRACTION, _MIN_REDUNDANCY = 0.75, 3
_MIN_EXPLAINED_FRACTION = 0.6  # of all split bonds
_MIN_SPREAD = 0.5  # Å; collinear points lie on many spheres
_MAX_OVERHANG = 3.0  # Å by which coordinates may exceed the cell; LAMMPS wraps them only at times


class CellError(Exception):
    """The coordinates contradict the assumed cell. `implied_cell` is a value for `cell`."""

    def __init__(self, evidence: str, implied_cell: str | None = None) -> None:
        super().__init__(evidence)
        self.implied_cell = implied_cell


class _SplitBonds(NamedTuple):
    before: np.ndarray  # [bond, 3] Å, the bond vector in the previous frame
    after: np.ndarray  # [bond, 3] Å, the difference of the coordinates in the current frame
    errors: np.ndarray  # [bond] Å, the change in length under the assumed cell
    max_motions: np.ndarray  # [bond] Å along an axis that ordinary motion can change the vector


class WrapValidator:
    """Raises `CellError` from `add_frame` or `validate` if wrapping contradicts the cell."""

    def __init__(self, get_linked_pairs: Callable[[], np.ndarray]) -> None:
        """`get_linked_pairs` returns the bonds [bond, 2] of the frame before the one added."""
        self._get_linked_pairs = get_linked_pairs
        self._positions, self._cell = np.zeros((0, 3)), np.zeros((3, 3))
        self._batch: list[_SplitBonds] = []
        self._bond_count, self._next_index = 0, 1
        self._max_step = np.inf  # Å along an axis in the last frame examined, jumps aside
        # Evidence for systems with too few bonds for a fit: one molecule that crosses a face.
        self._lagging: dict[tuple[int, int, bool], float] = {}  # by atom, axis and direction
        self._crossed_edges: dict[int, float] = {}  # Å by axis

    def add_frame(self, index: int, positions: np.ndarray, cell: np.ndarray) -> None:
        """Take `positions` [atom, 3] and `cell` [3, 3] in Å, with zero rows for open directions."""
        previous, self._positions, self._cell = self._positions, positions, cell
        if index < self._next_index:
            return
        if index * len(positions) > _ATOM_FRAME_BUDGET:
            self._next_index = index + _BACKOFF_FACTOR
        steps = positions - previous
        max_step = longest_step = abs(steps).max()
        if longest_step > _MIN_JUMP:
            distances = np.maximum.reduce(np.abs(steps.T, order="C"))  # [atom] along an axis
            has_jumped = distances > _MIN_JUMP
            max_step = distances[~has_jumped].max(initial=0)
            if longest_step > _MIN_JUMP_FRACTION * np.ptp(positions.T.copy(), axis=1).min():
                # Two atoms move, and those that jump are faster than most.
                max_motion = 3 * min(max_step, self._max_step) + 0.1
                self._record_jumps(previous, steps, has_jumped, max_motion)
        self._max_step = max_step
        if self._bond_count >= _BATCH_SIZE:
            self.validate()
            self._batch, self._bond_count, self._next_index = [], 0, _BACKOFF_FACTOR * index

    def validate(self) -> None:
        """Test the bonds recorded so far. Call this after the last frame."""
        if not self._batch:
            return
        split = _SplitBonds(*map(np.concatenate, zip(*self._batch, strict=True)))
        vectors, is_contradicted = _fit_lattice_vectors(split, self._cell)
        if is_contradicted and _is_enclosing(basis := _select_basis(vectors), self._positions):
            raise _describe_error(basis)
        if self._crossed_edges and np.median(abs(split.errors)) > 2 * _LENGTH_TOLERANCE:
            edges = sorted(self._crossed_edges.items())
            basis = np.array([edge * np.eye(3)[axis] for axis, edge in edges])
            errors = _compute_length_changes(split.before, split.after, basis)
            is_explained = np.mean(abs(errors) < _LENGTH_TOLERANCE) >= _MIN_EXPLAINED_FRACTION
            if is_explained and _is_enclosing(basis, self._positions):
                raise _describe_error(basis)

    def _record_jumps(
        self, previous: np.ndarray, steps: np.ndarray, has_jumped: np.ndarray, max_motion: float
    ) -> None:
        pairs = self._get_linked_pairs()
        pairs = pairs[has_jumped[pairs[:, 0]] | has_jumped[pairs[:, 1]]]
        before, after = (xyz[pairs[:, 1]] - xyz[pairs[:, 0]] for xyz in (previous, self._positions))
        is_split = (abs(before).max(axis=1) < _MIN_JUMP) & (abs(after).max(axis=1) > _MIN_JUMP)
        pairs, before, after = (array[is_split][:_BATCH_SIZE] for array in (pairs, before, after))
        if len(pairs):
            errors = _compute_length_changes(before, after, self._cell)
            self._batch.append(_SplitBonds(before, after, errors, np.full(len(pairs), max_motion)))
            self._bond_count += len(pairs)
            for row in np.flatnonzero(abs(errors) > 2 * _LENGTH_TOLERANCE):
                shift = after[row] - before[row]
                self._record_crossing(pairs[row], shift, previous, steps, max_motion)
        for key in list(self._lagging):
            atom, axis, is_forward = key
            step = steps[atom, axis] if is_forward else -steps[atom, axis]
            if abs(step - self._lagging[key]) < max_motion < _MIN_JUMP / 2:
                self._crossed_edges[axis] = self._lagging.pop(key)

    def _record_crossing(
        self,
        pair: np.ndarray,
        shift: np.ndarray,
        previous: np.ndarray,
        steps: np.ndarray,
        max_motion: float,
    ) -> None:
        """If one atom of `pair` went from face to face, expect the other to make the same jump."""
        axis = int(abs(shift).argmax())
        extent = max(np.ptp(previous[:, axis]), np.ptp(self._positions[:, axis]))
        lagging, leading = pair[abs(steps[pair, axis]).argsort()].tolist()
        if (
            len(self._lagging) < _BATCH_SIZE
            and abs(shift[axis]) > max(extent - max_motion, _MIN_JUMP)
            and np.sort(abs(shift))[1] < max_motion
            and abs(apply_minimum_image(shift, self._cell)).max() > max_motion
        ):
            self._lagging[lagging, axis, bool(steps[leading, axis] > 0)] = abs(shift[axis])


def _compute_length_changes(before: np.ndarray, after: np.ndarray, cell: np.ndarray) -> np.ndarray:
    return np.linalg.norm(apply_minimum_image(after, cell), axis=1) - np.linalg.norm(before, axis=1)


def _fit_lattice_vectors(split: _SplitBonds, cell: np.ndarray) -> tuple[list[np.ndarray], bool]:
    """Return the lattice vectors that explain `split`, and whether they contradict `cell`."""
    lengths, unassigned = np.linalg.norm(split.before, axis=1), np.ones(len(split.errors), bool)
    shifts = split.after - split.before
    is_parallel = np.linalg.norm(shifts[:, None] - shifts, axis=2) < _CLUSTER_RADIUS
    is_near = is_parallel | (np.linalg.norm(shifts[:, None] + shifts, axis=2) < _CLUSTER_RADIUS)
    vectors: list[np.ndarray] = []
    explained_count, is_contradicted = 0, False
    while True:
        seed = (is_near[:, unassigned].sum(axis=1) * unassigned).argmax()
        rows = np.flatnonzero(is_near[seed] & unassigned)
        if len(rows) <= _MIN_REDUNDANCY:
            is_explained = explained_count >= _MIN_EXPLAINED_FRACTION * len(lengths)
            return vectors, is_contradicted and is_explained
        unassigned[rows] = False
        signs = np.where(is_parallel[seed, rows], 1, -1)[:, None]
        points, signed_shifts = signs * split.after[rows], signs * shifts[rows]
        fit = _find_centre(points, lengths[rows], signed_shifts, split.max_motions[rows])
        if fit is not None:
            vector, errors = fit[0], split.errors[rows[fit[1]]]
            vectors.append(vector)
            explained_count += len(errors)
            uncertainty = 3 * min(errors.std(), _LENGTH_TOLERANCE) / np.sqrt(len(errors))
            is_biased = abs(np.median(errors)) > _MIN_LENGTH_BIAS + uncertainty
            is_biased |= np.median(abs(errors)) > _LENGTH_TOLERANCE
            cell_error = np.linalg.norm(apply_minimum_image(vector, cell))
            is_contradicted |= bool(is_biased and cell_error > _MIN_CELL_ERROR)


def _find_centre(
    points: np.ndarray, radii: np.ndarray, estimates: np.ndarray, max_offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the centre that is `radii` from enough `points`, and their mask; or else None.

    For a point to count, its entry of `estimates` must be within `max_offsets` of the centre.
    A centre on an axis, as in an orthorhombic cell, is tried first, since it has one parameter.
    """
    estimate = np.median(estimates, axis=0)
    for is_free in abs(estimate) == abs(estimate).max(), np.ones(3, bool):
        direction = estimate * is_free / np.linalg.norm(estimate * is_free)
        starts = estimate * is_free + np.linspace(-2, 2, 41)[:, None] * direction
        misfits = abs(np.linalg.norm(points - starts[:, None], axis=2) - radii)
        start = starts[misfits.clip(max=_LENGTH_TOLERANCE).sum(axis=1).argmin()]
        centre = _refine_centre(points, radii, start, is_free)
        is_inlier = abs(np.linalg.norm(points - centre, axis=1) - radii) < _LENGTH_TOLERANCE
        is_inlier &= abs(estimates - centre).max(axis=1) < max_offsets
        required_count = max(_MIN_REDUNDANCY, _MIN_INLIER_FRACTION * (len(points) - is_free.sum()))
        if is_inlier.sum() - is_free.sum() >= required_count:
            spread = np.linalg.svdvals(points[is_inlier] - points[is_inlier].mean(axis=0))[1]
            return (centre, is_inlier) if spread > _MIN_SPREAD else None
    return None


def _refine_centre(
    points: np.ndarray, radii: np.ndarray, centre: np.ndarray, is_free: np.ndarray
) -> np.ndarray:
    """Gauss-Newton with Cauchy weights, on the components of `centre` that `is_free` marks."""
    for _ in range(10):
        distances = np.linalg.norm(points - centre, axis=1).clip(1e-6)
        weights = (1 + (2 * (distances - radii) / _LENGTH_TOLERANCE) ** 2) ** -0.5
        jacobian = (points - centre) * is_free * (weights / distances)[:, None]
        centre = centre + np.linalg.lstsq(jacobian, weights * (distances - radii), rcond=0.05)[0]
    return centre


def _select_basis(vectors: list[np.ndarray]) -> np.ndarray:
    """Return the first independent ones of `vectors` as rows, ordered and signed like a cell's."""
    basis: list[np.ndarray] = []
    for vector in vectors:
        if np.linalg.matrix_rank(np.array([*basis, vector]), tol=1.0) > len(basis):
            basis.append(vector * np.sign(vector[_get_last_axis(vector)]))
    return np.array(sorted(basis, key=_get_last_axis))


def _get_last_axis(vector: np.ndarray) -> int:
    return int(np.flatnonzero(abs(vector) > _LENGTH_TOLERANCE)[-1])


def _is_enclosing(basis: np.ndarray, positions: np.ndarray) -> bool:
    """Whether `positions` fit within one period along each row of `basis`, as wrapped ones do."""
    reciprocal = np.linalg.pinv(basis)
    excess = (np.ptp(positions @ reciprocal, axis=0) - 1) / np.linalg.norm(reciprocal, axis=0)
    return bool((excess < _MAX_OVERHANG).all())


def _describe_error(basis: np.ndarray) -> CellError:
    listed = ", ".join("({:.2f}, {:.2f}, {:.2f})".format(*(v.round(2) + 0.0)) for v in basis)
    evidence = f"its atoms jump between frames by {listed} Å"
    # The `cell` option puts a along x and b in the xy plane.
    if len(basis) < 3 or abs(np.triu(basis, 1)).max() > _LENGTH_TOLERANCE:
        return CellError(evidence)
    parameters = cell_to_cellpar(basis)
    if abs(parameters[3:] - 90).max() < 0.5:
        edges = parameters[:3]
        parameters = edges.mean(keepdims=True) if np.ptp(edges) < _MIN_CELL_ERROR else edges
    return CellError(evidence, ",".join(f"{value:.2f}" for value in parameters))
