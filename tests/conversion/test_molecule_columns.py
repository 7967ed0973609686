"""The molecule and species columns of a run's exported trajectory."""

from collections import Counter

import ase.io
import numpy as np
import pytest

import firedamp


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    options = {"temperature": 4000, "time": "0.6ps", "density": 0.5, "threads": 1}
    return firedamp.burn("8 H + 4 OH + 4 CH3", **options, out=tmp_path_factory.mktemp("run"))


def count_molecules(molecule_numbers, names):
    return Counter(name for _, name in set(zip(molecule_numbers, names, strict=True)))


def test_extxyz_columns_give_the_counts_of_species_csv(run, tmp_path):
    frames = ase.io.read(firedamp.convert(run.folder, tmp_path / "run.extxyz").path, ":")
    assert run.summary["events"] > 0
    for atoms, (_, counts) in zip(frames, run.species.iterrows(), strict=True):
        molecules, names = atoms.arrays["molecule"], atoms.arrays["molecule_type"]
        assert count_molecules(molecules, names) == +Counter(counts.to_dict())
        assert len(set(zip(atoms.arrays["species_index"], names, strict=True))) == len(set(names))
        formula = atoms[molecules == molecules[0]].get_chemical_formula()
        assert formula == run.summary["species"][names[0]]["formula"]


def test_dump_of_every_third_frame_has_the_columns_and_reads_back(run, tmp_path):
    path = firedamp.convert(run.folder / "trajectory", tmp_path / "run.dump", every=3).path
    header, *rows = path.read_text().rpartition("ITEM: ATOMS ")[2].splitlines()
    columns = dict(zip(header.split(), np.transpose([row.split() for row in rows]), strict=True))
    assert count_molecules(columns["mol"], columns["MoleculeType"]) == run.summary["final"]
    frames = ase.io.read(firedamp.convert(path, tmp_path / "again.extxyz").path, ":")
    assert [atoms.get_chemical_formula() for atoms in frames] == ["C4H24O4"] * 3
