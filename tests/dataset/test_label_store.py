"""Writing extended XYZ files."""

import ase.io
import pytest

from firedamp.dataset.label_store import write_frames
from support.common import make_box


def test_written_frames_round_trip_through_ase(tmp_path):
    frame = make_box("1 CH4 + 2 O2")
    frame.pbc, frame.info = (1, 0, 1), {"text": 'a "b"=c\\d, é', "flag": False, "size": 0.1}
    write_frames(tmp_path / "out.extxyz", [frame])
    loaded = ase.io.read(tmp_path / "out.extxyz")
    assert loaded.info == frame.info and (loaded.pbc == frame.pbc).all()
    assert (loaded.cell == frame.cell).all() and loaded.positions == pytest.approx(frame.positions)
