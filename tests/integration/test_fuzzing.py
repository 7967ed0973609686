"""Corrupted input gives a valid result or an `InputError`. tests/io covers trajectories."""

import re
import subprocess
import sys
import tomllib
from contextlib import suppress

import ase.io
import h5py
import numpy as np
import pytest
from ase.build import molecule

from firedamp import InputError
from firedamp.active_learning.settings import CampaignSettings
from firedamp.chemistry.mixtures import MAX_ATOM_COUNT, make_mixture
from firedamp.dataset.labels import read_labels
from firedamp.io.h5md_writer import write_h5md
from firedamp.io.structures import read_with_results
from firedamp.simulation.settings_file import read_options
from firedamp.utils.toml_config import read_toml
from support.common import ROOT
from support.gaussian_mock import MOCK_G16_SOURCE
from support.mutation import generate_mutations
from support.trajectory_files import format_bonds_file, format_dump, format_xyz

LABELS = 2 * (
    '2\nLattice="9 0 0 0 9 0 0 0 9" Properties=species:S:1:pos:R:3:forces:R:3 energy=-5.25 '
    'level=MN15/6-31G** charge=0 converged=T label_format=1 pbc="T T T"\n'
    "O 0.0 0.0 0.1 0.001 2.0 3.0\nH 0.0 0.9 0.3 -4.0 5.0 6.0\n"
)


def read_mutations(read, text, path, count=1000):
    """Return (bytes, result) for each mutation that `read` accepts. It must reject some too."""
    results = []
    for data in generate_mutations(text, count):
        path.write_bytes(data)
        with suppress(InputError):
            results.append((data, read(path)))
    assert 0 < len(results) < count
    return results


def assert_valid_labels(labels):
    for label in labels:
        values = label.energy, label.forces, label.atoms.positions, label.atoms.cell.array
        assert all(np.isfinite(value).all() for value in values)
        assert label.forces.shape == (len(label.atoms), 3)


def test_accepted_labels_are_finite(tmp_path):
    for _, labels in read_mutations(
        lambda path: read_labels([path]), LABELS, tmp_path / "a.extxyz"
    ):
        assert_valid_labels(labels)


def test_extxyz_reader_matches_ase_where_both_accept_the_file(tmp_path):
    path, comparison_count = tmp_path / "a.extxyz", 0
    for data, frames in read_mutations(read_with_results, LABELS, path):
        path.write_bytes(re.sub(rb"(?i)lattice", b"Lattice", data))  # ASE knows this spelling only
        try:
            expected = ase.io.read(path, 0, format="extxyz")
        except Exception:
            continue
        comparison_count += 1
        for name in "numbers", "positions", "cell", "pbc":
            np.testing.assert_array_equal(getattr(frames[0], name), getattr(expected, name), data)
    assert comparison_count > 100


@pytest.mark.long
def test_accepted_gaussian_logs_are_finite(tmp_path):
    (tmp_path / "a.gjf").write_text("0 2\nO 0.0 0.0 0.1\nH 0.0 0.9 0.3\n")
    subprocess.run([sys.executable, "-c", MOCK_G16_SOURCE, tmp_path / "a.gjf"], check=True)
    log = tmp_path / "a.log"
    for _, labels in read_mutations(lambda path: read_labels([path]), log.read_text(), log):
        assert_valid_labels(labels)


@pytest.mark.parametrize("text", ["10 CH4 + 20 O2 + 3 ethanol", "H2:2, O2:1.5; [OH]:0.1, C=CC:1"])
def test_accepted_mixtures_have_counts_in_range(text, tmp_path):
    def read(path):
        return make_mixture(path.read_text(errors="replace"))

    for data, mixture in read_mutations(read, text, tmp_path / "a", 300):
        assert all(0 < count <= MAX_ATOM_COUNT for count in mixture.values()), data


def flatten_values(node, prefix=""):
    """Return the leaves of nested tables and arrays, by dotted key. A scalar equals `[scalar]`."""
    if not isinstance(node, dict | list | tuple):
        return {prefix: node}
    if isinstance(node, dict):
        children = {f"{prefix}.{key.replace('-', '_')}": value for key, value in node.items()}
    else:
        children = {f"{prefix}.{i}" if i else prefix: value for i, value in enumerate(node)}
    return {k: v for key, child in children.items() for k, v in flatten_values(child, key).items()}


def read_campaign(path):
    return read_toml(path, CampaignSettings).model_dump(exclude_unset=True)


@pytest.mark.parametrize(("name", "read"), [("methane", read_options), ("ammonia", read_campaign)])
def test_accepted_settings_have_exactly_the_values_in_the_file(name, read, tmp_path):
    text = (ROOT / "examples" / f"{name}.toml").read_text(encoding="utf-8")
    for data, settings in read_mutations(read, text, tmp_path / "a.toml"):
        actual = flatten_values(settings)
        assert actual == pytest.approx(flatten_values(tomllib.loads(data.decode()))), data
        if name == "ammonia":  # `burn` checks its ranges later, once options have been merged
            temperatures = [value for key, value in actual.items() if ".temperature" in key]
            assert all(0 < temperature <= 20_000 for temperature in temperatures), data
            assert 0 < actual.get(".budget.labels", 1) <= 10**8, data


MEMORY_LIMITED_SCRIPT = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
import firedamp
for path in sys.argv[1:]:
    for job in (
        lambda: firedamp.analyze(path, elements="C,H,O", out="out"),
        lambda: firedamp.burn(start=path, time="1fs", out="out"),
        lambda: firedamp.test(path),
    ):
        try:
            print("Accepted:", job())
        except firedamp.InputError as error:
            print("Rejected:", " ".join(str(error).split()))
"""


def test_header_with_a_trillion_atoms_is_rejected_within_two_gigabytes(tmp_path):
    atom_count = 10**12
    texts = {
        "a.dump": format_dump().replace("\n7\n", f"\n{atom_count}\n"),
        "a.xyz": format_xyz().replace("7\n\n", f"{atom_count}\n\n"),
        "a.extxyz": LABELS.replace("2\n", f"{atom_count}\n", 1),
        "a.bonds": format_bonds_file().replace("les 7", f"les {atom_count}"),
        "a.data": f"\n\n{atom_count} atoms\n1 atom types\n\n"
        "0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n\n"
        "Masses\n\n1 1.008\n\nAtoms # atomic\n\n1 1 0 0 0\n2 1 0 0 0.8\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    write_h5md(tmp_path / "a.h5md", molecule("H2"), np.arange(1), 1.0, np.ones((1, 2, 3)))
    with h5py.File(tmp_path / "a.h5md", "r+") as file, h5py.File(tmp_path / "a.hdf5", "w") as data:
        del file["particles/all/position/value"]
        file.create_dataset(
            "particles/all/position/value", (1, atom_count, 3), "f4", chunks=(1, 9, 3)
        )
        data.create_dataset("system/type.raw", (atom_count,), "i4", chunks=(9,))
    names = [*texts, "a.h5md", "a.hdf5"]
    output = subprocess.check_output(
        [sys.executable, "-c", MEMORY_LIMITED_SCRIPT, *names], cwd=tmp_path, text=True
    )
    assert [line.split(":")[0] for line in output.splitlines()] == ["Rejected"] * 3 * len(names), (
        output
    )
