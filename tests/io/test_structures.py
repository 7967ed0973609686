import re

import ase.io
import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule

from firedamp.dataset.labels import get_level_of_theory, read_labels
from firedamp.io.structures import read_structures, read_with_results
from firedamp.utils.errors import InputError


@pytest.fixture
def clean_text(tmp_path):
    ase.io.write(tmp_path / "clean.xyz", [molecule("CH4"), molecule("H2O")])
    return (tmp_path / "clean.xyz").read_text()


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("\n" + text.replace("\n3\n", "\n\n \n3\n") + "\n\n").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: re.sub(r"(\d\.\d+)", r"\1D+00", text).encode(),
        lambda text: text.replace("pbc=", "unit=Å pbc=").encode("cp1252"),
        lambda text: re.sub("Properties.*", "Lattice and stress test, pbc off", text).encode(),
    ],
)
def test_encoding_and_whitespace_variants_give_identical_frames(clean_text, tmp_path, encode):
    (tmp_path / "saved.xyz").write_bytes(encode(clean_text))
    frames = read_structures(tmp_path / "saved.xyz")
    assert [frame.get_chemical_formula() for frame in frames] == ["CH4", "H2O"]
    np.testing.assert_allclose(frames[1].positions, molecule("H2O").positions)


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("a.pdb", lambda text: text.encode("utf-8-sig")),
        ("a.xyz", lambda text: text.replace("Lattice", "lattice").encode()),
        ("a.xyz", lambda text: re.sub(r"\w+=", lambda key: key[0].upper(), text).encode()),
    ],
)
def test_cell_is_preserved_with_bom_or_key_case(tmp_path, name, encode):
    path = tmp_path / name
    ase.io.write(path, molecule("H2O", cell=[7, 8, 9], pbc=True))
    path.write_bytes(encode(path.read_text()))
    (frame,) = read_structures(path)
    assert frame.pbc.all() and frame.cell.lengths().tolist() == [7, 8, 9]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[: text.rindex("H")], "ends within the frame of 3 atoms .* line 8"),
        (lambda text: "1000000000000" + text[1:], "Line 1 .* 1,000,000,000,000 atoms"),
        (lambda text: "4" + text[1:], "Line 7 .* number of atoms"),
        (lambda text: text.replace("0.6", "0,6"), "cannot be read"),
        (lambda text: text.replace("O ", "8 "), "'8'.* element symbols"),
        (lambda text: "", "Empty"),
    ],
)
def test_malformed_file_error_names_the_cause(clean_text, tmp_path, change, cause):
    (tmp_path / "broken.xyz").write_text(change(clean_text))
    with pytest.raises(InputError, match=cause):
        read_structures(tmp_path / "broken.xyz")


@pytest.mark.parametrize(
    "comment",
    [
        'energy=-5.25 level=MN15/6-31G** S2=0.75 multiplicity=2 converged=T pbc="F F F"',
        'Lattice="5 1 0 0 6 2 0 0 7" energy=-5 level="HF (given spins)" virial="1 2 3 4 5 6 7 8 9"',
        'Lattice="5 1 0 0 6 2 0 0 7" pbc="T F T" energy=-5.25e1 note="a=b c" pbc2=F',
        'energy=-5.25e-05 a=H+O2 b=nan c="Inf 1" d="true F" e=True f=TF g="T,F" h=e5 uid=T i=Fe',
        "energy = -5.25 flag level='one two'",
        'energy=-5.25 note="a \\" energy=3.0" list=[1, 2]',
    ],
)
def test_labelled_frames_match_ase(tmp_path, comment):
    path = tmp_path / "labels.extxyz"
    rows = "O 0 0 .1 1e-3 2 3\nH\t0 0.9 0.3 -4 5 6\n"
    path.write_text(f"2\nProperties=species:S:1:pos:R:3:forces:R:3 {comment}\n{rows}")
    (actual,), expected = read_with_results(path), ase.io.read(path)
    assert actual == expected
    np.testing.assert_equal(
        actual.info, expected.info | {"energy": expected.get_potential_energy()}
    )
    np.testing.assert_equal(actual.arrays["forces"], expected.get_forces())


def read_labels_with_comments(directory, *comments):
    columns = "Properties=species:S:1:pos:R:3:forces:R:3"
    frames = (f"1\n{columns} {comment}\nO 0 0 0 0 0 0\n" for comment in comments)
    (directory / "labels.extxyz").write_text("".join(frames), encoding="utf-8")
    return read_labels([directory / "labels.extxyz"])


@pytest.mark.parametrize(
    "comment", ["eV", "units=eV/Å", "charge=0.0", "free of charge", "name=Ha by hand Au4"]
)
def test_words_beside_an_energy_in_electronvolts_change_nothing(tmp_path, comment):
    assert read_labels_with_comments(tmp_path, f"energy=-75.5 {comment}")[0].energy == -75.5


@pytest.mark.parametrize("comment", ["Ha", "a.u.", "kcal/mol", "Energy_unit=Hartree", "units=bohr"])
def test_labels_with_unassigned_unit_are_rejected(tmp_path, comment):
    with pytest.raises(InputError, match=r"Frame 1 .* states the unit"):
        read_labels_with_comments(tmp_path, f"energy=-75.5 {comment}")


def test_levels_are_mixed_only_on_request_and_then_recorded(tmp_path):
    labels = read_labels_with_comments(
        tmp_path, *(f"energy=-1 level={name}" for name in ("HF", "hf", "PBE"))
    )
    assert get_level_of_theory(labels[:2], allow_mixed=False) == "hf"
    assert get_level_of_theory(labels, allow_mixed=True) == "hf + PBE"


def test_plain_xyz_with_exact_symbols_needs_no_element_inference(tmp_path, monkeypatch):
    """Inference costs more than parsing a small frame does."""
    structures = [Atoms(range(1, 119)), molecule("CH4"), Atoms("C2")]
    ase.io.write(tmp_path / "plain.xyz", structures, format="xyz")
    monkeypatch.setattr("firedamp.io.atom_order.infer_elements", None)
    assert read_structures(tmp_path / "plain.xyz") == structures


@pytest.mark.parametrize("symbol", ["X", "Zz", "HW", "0"])
def test_plain_xyz_with_unknown_symbol_is_rejected(tmp_path, symbol):
    (tmp_path / "plain.xyz").write_text(f"2\n\nO 0 0 0\n{symbol} 0 0 1\n")
    with pytest.raises(InputError, match=f"atom types .*{symbol}"):
        read_structures(tmp_path / "plain.xyz")
