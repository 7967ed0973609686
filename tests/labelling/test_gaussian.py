"""Gaussian's logs, real and mocked, and the inputs that firedamp writes."""

import os
import subprocess
import sys

import ase.io
import numpy as np
import pytest
from ase import Atoms
from ase.units import Bohr, Hartree

import firedamp
from firedamp import InputError
from firedamp.dataset.labels import read_labels
from firedamp.io.gaussian import read_gaussian_labels
from support.gaussian_mock import MOCK_G16_SOURCE

H_AND_O2 = Atoms("O2H", [[-0.42, -1.17, 0], [0, 0, 0], [2.1, 0, 0]])


def install_mock(directory, monkeypatch):
    (directory / "g16").write_text(f"#!{sys.executable}\n{MOCK_G16_SOURCE}")
    (directory / "g16").chmod(0o755)
    monkeypatch.setenv("PATH", f"{directory}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize(("spin", "states"), [("rule", "0 4 0 3 0 2"), ("lowest", "0 2 0 3 0 -2")])
def test_inputs_are_written_without_g16_and_their_logs_read_later(
    spin, states, tmp_path, monkeypatch
):
    ase.io.write(tmp_path / "in.xyz", H_AND_O2)
    options = {"out": tmp_path / "out.xyz", "backend": "gaussian", "spin": spin}
    monkeypatch.setenv("PATH", "")
    assert "Run g16" in firedamp.label(tmp_path / "in.xyz", **options).failures[1]
    (input_path,) = (tmp_path / "out.gaussian").glob("*.gjf")
    first, *_, last = input_path.read_text().split("--Link1--\n")
    assert "#UMN15/6-31G** nosymm" in first and "guess=fragment=2" in first
    assert f"\n\n{states}\nO(Fragment=1) " in first and "\nH(Fragment=2) 2.1" in first
    assert " force guess=read" in last and last.endswith("\n\n")

    input_path.with_suffix(".log").write_text(
        " Normal termination of Gaussian 16\n"
    )  # of its first link
    install_mock(tmp_path, monkeypatch)
    assert not firedamp.label(tmp_path / "in.xyz", **options).failures_path.exists()
    stored = ase.io.read(tmp_path / "out.xyz")
    assert stored.get_potential_energy() == pytest.approx(-3 * Hartree)
    assert stored.get_forces() == pytest.approx(-H_AND_O2.positions * Hartree / Bohr)
    assert (stored.info["multiplicity"], stored.info["S2"]) == (int(states[2]), 1.75)


def test_unconverged_job_fails_although_it_prints_forces(tmp_path, monkeypatch):
    install_mock(tmp_path, monkeypatch)
    ase.io.write(tmp_path / "in.xyz", [Atoms("H"), H_AND_O2])
    labelled = firedamp.label(
        tmp_path / "in.xyz", out=tmp_path / "out.xyz", backend="gaussian", spin="rule"
    )
    assert labelled.new == 1 and "did not converge" in labelled.failures[1]


@pytest.mark.parametrize(
    ("name", "energies", "multiplicity", "method"),
    [
        (
            "oxygen",
            [-150.1571439, -150.165150112, -150.165164262, -150.165164262],
            3,
            "MN15/6-31G**",
        ),
        ("c4h9", [-157.391967966], 2, "MN15/6-31G**"),
        ("methane", [-40.5240137309], 1, "B3LYP/6-31G**"),
        ("h2pbc", [-1.06463933888], 1, "wB97X/6-31G*"),
        ("largeforce", [89.1509516954], 2, "PM6D3/VSTO-6G"),
    ],
)
def test_real_logs_are_read(name, energies, multiplicity, method, reference_data):
    frames = read_gaussian_labels(reference_data / "gaussian" / f"{name}.gaussianlog")
    assert [frame.info["energy"] / Hartree for frame in frames] == pytest.approx(energies, abs=1e-9)
    for frame in frames:
        assert frame.info["multiplicity"] == multiplicity and frame.info["level"].startswith(method)
        assert frame.pbc.all() == (name == "h2pbc")
        # Misread forces, or those of a rotated geometry, would give a net force or torque.
        forces = frame.arrays["forces"]
        assert np.abs(forces.sum(axis=0)).max() < 1e-3
        assert (
            np.abs(np.cross(frame.positions, forces).sum(axis=0)).max()
            < 1e-4 * abs(forces).max() + 2e-3
        )


def test_real_log_matches_the_pyscf_backend(reference_data, tmp_path):
    gaussian = read_labels([reference_data / "gaussian/oxygen.gaussianlog"])[0]
    ase.io.write(tmp_path / "in.xyz", gaussian.atoms)
    (actual,) = read_labels([firedamp.label(tmp_path / "in.xyz", out=tmp_path / "out.xyz").path])
    assert actual.energy == pytest.approx(gaussian.energy, abs=0.005)
    assert actual.forces == pytest.approx(gaussian.forces, abs=0.01)
    assert actual.level != gaussian.level  # a log's spin state need not be the lowest


@pytest.mark.parametrize(
    ("name", "cause"), [("noncoveraged", "did not converge"), ("no_input_orient", "rotated")]
)
def test_real_log_without_a_valid_label_is_rejected(name, cause, reference_data):
    with pytest.raises(InputError, match=cause):
        read_labels([reference_data / "gaussian" / f"{name}.gaussianlog"])


def test_merged_force_columns_are_read_and_rotated_geometry_is_rejected(tmp_path):
    (tmp_path / "job.gjf").write_text("0 1\nH 0 0 0\nH 1000.5 2000.25 0.7\n")
    subprocess.run([sys.executable, "-c", MOCK_G16_SOURCE, tmp_path / "job.gjf"], check=True)
    log = tmp_path / "job.log"
    assert "-1000.500000000-2000.250000000" in log.read_text()
    forces = read_gaussian_labels(log)[0].arrays["forces"] * Bohr / Hartree
    assert forces[1] == pytest.approx([-1000.5, -2000.25, -0.7])
    log.write_text(log.read_text().replace("\n", " \r\n"))  # as copied from a terminal
    assert len(read_gaussian_labels(log)) == 1
    log.write_text(log.read_text().replace("Input orientation", "Standard orientation"))
    with pytest.raises(InputError, match="rotated"):
        read_gaussian_labels(log)
