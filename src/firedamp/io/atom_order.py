"""Sorting the atoms of each frame by id, and checking that they match the first frame's."""

import numpy as np
from ase.data import chemical_symbols

from firedamp.io.atom_labels import get_stated_masses, has_isotopes, resolve_type_labels
from firedamp.io.element_inference import TypeMap, infer_elements
from firedamp.io.frames import Frame, FrameRecord, LabelColumns
from firedamp.io.tokenizer import decode_token
from firedamp.utils.errors import InputError

_TOPOLOGY_HINT = (
    " For DCD or XTC, give `firedamp analyze` a structure file with the same atoms as `topology`."
)


class UnknownElementsError(InputError):
    """The labels of a frame, with the type map if one is given, do not determine its elements."""


class AtomsChangedError(InputError):
    """A frame has other atoms than the first, by their number or their ids."""


class AtomOrder:
    """The ids and elements of a trajectory's first frame, which turn each record into a `Frame`.

    Args:
        first: The first frame.
        type_map: The parsed parameter `elements`, if it was provided.
        file_name: The first frame's file, for messages.
        location: The first frame's name in messages, such as "Frame 1 of a.dump".

    Attributes:
        ids: [atom] as in `Frame`; so are `numbers` and `types`.
        stated_masses: [atom] amu, if the file states masses, whether or not they are isotopes.
        warning: How the elements were inferred, if the user should check that.
    """

    def __init__(
        self, first: FrameRecord, type_map: TypeMap | None, file_name: str, location: str
    ) -> None:
        self._type_map = type_map
        self._has_positions, self._has_ids = first.positions is not None, first.ids is not None
        atom_count = _count_atoms(first)
        self.ids = np.arange(atom_count)
        self._last_id_bytes: bytes | None = None  # in the previous record's order
        self._permutation: np.ndarray | None = None  # sorts those ids; None if they are sorted
        if first.ids is not None:
            self.ids = _sort_ids(first.ids, location)
            self._update_permutation(first.ids, location)
        labels = self._sort_labels(first)
        self._last_label_bytes = _serialize_labels(labels)
        labels = resolve_type_labels(labels, type_map, file_name)
        try:
            assignment = infer_elements(labels, atom_count, type_map, file_name)
        except InputError as error:
            hint = "" if first.labels else _TOPOLOGY_HINT
            raise UnknownElementsError(f"{error}{hint}") from None
        self.numbers, self.types, self.warning = assignment
        self.stated_masses = masses = get_stated_masses(labels, self.numbers)
        self._masses = masses if masses is not None and has_isotopes(masses, self.numbers) else None

    def make_frame(self, record: FrameRecord, location: str) -> Frame:
        """Return `record` sorted by id, or raise `InputError` if its atoms are not the first's."""
        if (record.positions is not None) != self._has_positions:
            raise InputError(
                f"{location} and the first frame differ in format: one has positions, the other "
                "bonds. Give either the dumps or the bonds files."
            )
        if (atom_count := _count_atoms(record)) != len(self.ids):
            raise AtomsChangedError(
                f"{location} has {atom_count} atoms, but the first frame has {len(self.ids)}. "
                "Give only frames that hold the same atoms."
            )
        self._update_permutation(record.ids, location)
        labels = self._sort_labels(record)
        if (label_bytes := _serialize_labels(labels)) != self._last_label_bytes:
            self._check_elements(labels, location)
            self._last_label_bytes = label_bytes
        return Frame(
            self.numbers,
            self.ids,
            self.types,
            None if record.positions is None else self._sort_rows(record.positions),
            np.zeros((3, 3)) if record.cell is None else record.cell,
            np.full(3, False if record.pbc is None else record.pbc),
            record.step,
            record.time_fs,
            record.bonds,
            record.orders,
            self._masses,
            record.net_charge,
        )

    def _update_permutation(self, ids: np.ndarray | None, location: str) -> None:
        id_bytes = None if ids is None else ids.tobytes()
        if id_bytes == self._last_id_bytes:
            return
        self._last_id_bytes, self._permutation = id_bytes, None
        if ids is None or (ids == self.ids).all():
            return
        self._permutation = ids.argsort()
        if (ids[self._permutation] == self.ids).all():
            return
        sorted_ids = _sort_ids(ids, location)
        if self._has_ids:
            unknown_id = np.setdiff1d(sorted_ids, self.ids)[0]
            raise AtomsChangedError(
                f"{location} has an atom with the id {unknown_id}, which the first frame lacks. "
                "Give only frames that hold the same atoms."
            )

    def _sort_rows(self, values: np.ndarray) -> np.ndarray:
        return values if self._permutation is None else values.take(self._permutation, axis=0)

    def _sort_labels(self, record: FrameRecord) -> LabelColumns:
        return {role: self._sort_rows(values) for role, values in record.labels.items()}

    def _check_elements(self, labels: LabelColumns, location: str) -> None:
        labels = resolve_type_labels(labels, self._type_map, location)
        numbers = infer_elements(labels, len(self.ids), self._type_map, location).numbers
        for atom in np.flatnonzero(numbers != self.numbers)[:1]:
            has_ids = self._last_id_bytes is not None
            name = f"with the id {self.ids[atom]}" if has_ids else f"number {atom + 1}"
            raise InputError(
                f"{location} makes the atom {name} {chemical_symbols[numbers[atom]]}, but in the "
                f"first frame it is {chemical_symbols[self.numbers[atom]]}. Each atom must keep "
                "its element, and its id or else its row index."
            )


def _count_atoms(record: FrameRecord) -> int:
    return len(next(column for column in (record.positions, record.ids) if column is not None))


def _serialize_labels(labels: LabelColumns) -> dict[str, bytes]:
    """Return a copy that compares by bits, since words are NaNs."""
    return {role: values.tobytes() for role, values in labels.items()}


def _sort_ids(ids: np.ndarray, location: str) -> np.ndarray:
    for invalid_id in ids[~(abs(ids) < 2**53) | (ids != ids.round())][:1]:
        raise InputError(
            f"{location} has the id {decode_token(invalid_id)!r}. Ids must be integers."
        )
    sorted_ids = np.sort(ids).astype(np.int64)
    for duplicate_id in sorted_ids[1:][np.diff(sorted_ids) == 0][:1]:
        raise InputError(
            f"{location} has two atoms with the id {duplicate_id}. Ids must be unique."
        )
    return sorted_ids
