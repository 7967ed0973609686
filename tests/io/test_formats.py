"""One reader and one row of `FORMATS` make a format readable by every command."""

import gzip

import ase.io
import numpy as np
import pytest
from ase import Atoms

import firedamp
from firedamp import InputError
from firedamp.io import formats
from firedamp.io.formats import StructureFormat, TrajectoryFormat
from firedamp.io.frames import ELEMENT, FrameRecord
from firedamp.io.structures import read_last_structure, read_structures
from firedamp.io.text_reader import open_decoded, select_columns
from firedamp.io.trajectories import Trajectory
from support.trajectory_files import NUMBERS, assert_frames_match, format_rows, make_positions

STEPS = 0, 10, 20
# A frame is "SNAPSHOT <step> <atom count>", followed by rows of "<symbol> <x> <y> <z>".
TEXT = "".join(
    f"SNAPSHOT {step} 7\n" + format_rows(zip("CHHHHOO", *make_positions(step).T, strict=True))
    for step in STEPS
)


def is_snapshot_file(head):
    return head.startswith(b"SNAPSHOT ")


def read_snapshot_records(text, *, with_metadata):
    columns = select_columns([1, 2, 3, 0], min_width=4, max_width=4)

    def read_frame(line):
        header = line.removeprefix(b"SNAPSHOT")
        step, atom_count = text.parse_floats(header, [2], "SNAPSHOT, a step and an atom count")
        table = text.read_table(int(atom_count), columns)
        positions = text.compute_positions(np.eye(4, 3))
        return FrameRecord({ELEMENT: table[3]}, positions=positions, step=int(step))

    return text.iterate_records(read_frame)


def read_snapshot_structures(path):
    with open_decoded(path) as file:
        for block in file.read().split("SNAPSHOT")[1:]:
            rows = np.array([row.split() for row in block.splitlines()[1:]])
            yield Atoms(rows[:, 0].tolist(), rows[:, 1:].astype(float))


RECORD_FORMAT = TrajectoryFormat("snapshot", is_snapshot_file, read_snapshot_records)
STRUCTURE_FORMAT = StructureFormat("snapshot", is_snapshot_file, read_snapshot_structures)


@pytest.mark.parametrize("file_format", [RECORD_FORMAT, STRUCTURE_FORMAT], ids=["record", "atoms"])
def test_registered_format_is_read_by_every_command(file_format, tmp_path, monkeypatch):
    path = tmp_path / "run.txt.gz"
    path.write_bytes(gzip.compress(TEXT.encode()))
    with pytest.raises(InputError, match="cannot be read"):
        list(Trajectory([path]))

    monkeypatch.setattr(formats, "FORMATS", [*formats.FORMATS, file_format])
    assert_frames_match(list(Trajectory([path])), STEPS)
    converted = firedamp.convert(path, tmp_path / "out.extxyz").path
    for atoms in read_last_structure(path), read_structures(path)[2], ase.io.read(converted):
        np.testing.assert_array_equal(atoms.numbers, NUMBERS)
        np.testing.assert_allclose(atoms.positions, make_positions(20))


def test_record_reader_inherits_truncation_and_line_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "FORMATS", [*formats.FORMATS, RECORD_FORMAT])
    path = tmp_path / "run.txt"
    path.write_text(TEXT[:-40])
    trajectory = Trajectory([path])
    assert [frame.step for frame in trajectory] == [0, 10]
    assert trajectory.notes == [f"Frame 3 of {path} is truncated, and was left out."]
    path.write_text(TEXT.replace("SNAPSHOT 10 7", "SNAPSHOT 10"))
    with pytest.raises(InputError, match=r"Line 9 .* a step and an atom count"):
        read_structures(path)


@pytest.mark.parametrize("index", [":2", "1:", "-1:", "-2:", "::2", ":-1"])
@pytest.mark.parametrize("name", ["a.extxyz", "a.xyz", "a.traj"])
def test_index_selects_like_a_slice(tmp_path, name, index):
    structures = [Atoms([number]) for number in (1, 6, 7, 8)]
    ase.io.write(tmp_path / name, structures, format={"a.xyz": "xyz"}.get(name))
    assert read_structures(tmp_path / name, index) == structures[ase.io.string2index(index)]


def test_scalar_pbc_applies_to_all_directions(tmp_path, monkeypatch):
    def read_periodic_records(text, *, with_metadata):
        for record in read_snapshot_records(text, with_metadata=with_metadata):
            yield record._replace(cell=30 * np.eye(3), pbc=True)

    file_format = TrajectoryFormat("snapshot", is_snapshot_file, read_periodic_records)
    monkeypatch.setattr(formats, "FORMATS", (file_format, *formats.FORMATS))
    (tmp_path / "run.txt").write_text(TEXT)
    assert [frame.pbc.tolist() for frame in Trajectory([tmp_path / "run.txt"])] == [[True] * 3] * 3
