"""`firedamp sample`, through real LAMMPS."""

import shutil

import ase.io
import numpy as np
import pytest

import firedamp
from firedamp import InputError
from firedamp.io.trajectories import Trajectory
from firedamp.utils.errors import Stopped
from support.common import run_firedamp

MIXTURE = "3 CH4 + 6 O2"


def test_trajectory_is_readable_by_ase_and_select(lammps_executable, tmp_path):
    for name in "a run é.lammpstrj", "run.extxyz", "run.dump.gz":
        result = run_firedamp("sample", MIXTURE, "--time", "50fs", "--out", tmp_path / name)
        assert result.returncode == 0 and "6 frames" in result.stdout
        assert [f.time_fs for f in Trajectory([tmp_path / name])] == pytest.approx(range(0, 51, 10))
    assert len(list(tmp_path.iterdir())) == 3
    frames = ase.io.read(tmp_path / "a run é.lammpstrj", ":", format="lammps-dump-text")
    assert frames[-1].get_chemical_formula() == "C3H12O12"
    assert frames[-1].positions == pytest.approx(ase.io.read(tmp_path / "run.extxyz").positions)
    assert firedamp.select(tmp_path / "run.dump.gz", out=tmp_path / "out.xyz").frames == 6


def test_thermostat_maintains_the_temperature(lammps_executable, tmp_path):
    options = {"temperature": 2000, "time": "0.6ps", "timestep": "0.2fs", "save_every": "0.4fs"}
    sampled = firedamp.sample(MIXTURE, out=tmp_path / "run.dump", **options)
    frames = [frame.to_atoms() for frame in Trajectory([sampled.path])][-600:]
    displacements, edge = (
        np.diff([frame.positions for frame in frames], axis=0),
        frames[0].cell[0, 0],
    )
    velocities = (displacements - edge * np.round(displacements / edge)) / (0.4 * ase.units.fs)
    temperature = (frames[0].get_masses()[:, None] * velocities**2).mean() / ase.units.kB
    assert temperature == pytest.approx(2000, rel=0.12)


def test_interrupted_run_resumes_to_an_identical_file(lammps_executable, tmp_path, monkeypatch):
    monkeypatch.setattr("firedamp.md.lammps._SEGMENT_ATOM_STEPS", 27 * 200)
    reports = []

    def stop_halfway(progress):
        if progress.fraction > 0.5:
            raise KeyboardInterrupt

    expected = firedamp.sample(MIXTURE, out=tmp_path / "expected.dump", time="60fs")
    with pytest.raises(Stopped):
        firedamp.sample(MIXTURE, out=tmp_path / "resumed.dump", time="60fs", progress=stop_halfway)
    resumed = firedamp.sample(
        MIXTURE, out=tmp_path / "resumed.dump", time="60fs", progress=reports.append
    )
    assert reports[0].fraction == pytest.approx(1 / 3)
    assert resumed.path.read_bytes() == expected.path.read_bytes()
    assert resumed.path.read_text().count("ITEM: TIMESTEP") == 7


def test_force_field_must_exist_and_cover_the_elements(lammps_executable, tmp_path):
    with pytest.raises(InputError, match="lacks N: its elements are C, H, O"):
        firedamp.sample("2 NH3 + 2 O2", out=tmp_path / "run.dump")
    options = {"force_field": "ffield.reax.rdx", "time": "10fs"}
    assert firedamp.sample("2 NH3 + 2 O2", out=tmp_path / "run.dump", **options).frames == 2
    for force_field, cause in ("nothing", "no force field"), (__file__, "not a ReaxFF force field"):
        with pytest.raises(InputError, match=cause):
            firedamp.sample(MIXTURE, out=tmp_path / "other.dump", force_field=force_field)


@pytest.mark.parametrize("lmp", ["no-such-lmp", shutil.which("true")])
def test_missing_or_unsuitable_lammps_is_named_with_an_install_hint(lmp, tmp_path):
    result = run_firedamp("sample", MIXTURE, "--lmp", lmp, "--out", tmp_path / "run.dump")
    assert result.returncode == 2 and "conda install" in result.stderr and lmp in result.stderr
