"""The readers against what other programs write and read."""

import gzip
from pathlib import Path

import ase.io
import MDAnalysis
import numpy as np
import pytest

from firedamp.chemistry.type_map_validation import check_type_map
from firedamp.io.trajectories import Trajectory
from firedamp.utils.errors import InputError
from support.common import make_box
from support.lammps_runs import assert_same_positions, run_lammps

FORCE_FIELD = Path("/usr/share/lammps/potentials/ffield.reax.cho")


@pytest.fixture(scope="module")
def reaxff_run(tmp_path_factory):
    if not FORCE_FIELD.is_file():
        pytest.skip("Debian's lammps-data is not installed")
    directory, atoms = tmp_path_factory.mktemp("lammps"), make_box("8 CH4 + 16 O2")
    atoms.wrap()
    options = {"atom_style": "charge", "specorder": ["C", "H", "O"], "masses": True}
    ase.io.write(directory / "box.data", atoms, format="lammps-data", **options)
    script = f"""
        units real
        atom_style charge
        read_data box.data
        change_box all triclinic
        change_box all x delta -2 0 xy final -1.5 xz final 1 yz final -0.5 remap units box
        pair_style reaxff NULL
        pair_coeff * * {FORCE_FIELD} C H O
        fix charges all qeq/reaxff 1 0 10 1e-5 reaxff
        velocity all create 3000 1
        fix move all nve
        timestep 0.25
        dump 1 all custom 20 plain id type x y z
        dump_modify 1 sort id
        dump 2 all atom 20 scaled
        dump_modify 2 units yes time yes image yes
        dump 3 all custom 20 wide vx element mass zu yu xu id type
        dump 4 all custom 20 each.* id type xsu ysu zsu
        dump 5 all xyz 20 xyz
        fix bonds all reaxff/bonds 20 bonds
        run 100
    """
    run_lammps(directory, script)
    return directory, atoms


@pytest.mark.parametrize("pattern", ["plain", "scaled", "wide", "each.*", "xyz"])
def test_lammps_dumps_of_one_run_agree_with_ase(reaxff_run, pattern):
    directory, start = reaxff_run
    frames = list(Trajectory(sorted(directory.glob(pattern)), elements="C,H,O"))
    expected = ase.io.read(directory / "plain", ":", "lammps-dump-text")
    assert [frame.step for frame in frames] == list(range(0, 101, 20))
    assert frames[-1].time_fs == (25 if pattern == "scaled" else None)
    for frame, atoms in zip(frames, expected, strict=True):
        np.testing.assert_array_equal(frame.numbers, start.numbers)
        if pattern == "xyz":  # it has no box
            assert_same_positions(frame._replace(cell=atoms.cell, pbc=True), atoms.positions)
        else:
            np.testing.assert_allclose(frame.cell, atoms.cell, atol=1e-9)
            assert_same_positions(frame, atoms.positions - [-2, 0, 0])


def test_lammps_bonds_include_all_close_pairs_of_the_dump(reaxff_run):
    directory, _ = reaxff_run
    bonded, dumped = (
        Trajectory([directory / name], elements="C,H,O") for name in ("bonds", "plain")
    )
    for frame, other in zip(bonded, dumped, strict=True):
        close = np.triu(other.to_atoms().get_all_distances(mic=True) < 1.2, 1)
        pairs = set(map(tuple, frame.bonds.tolist()))
        assert pairs >= set(map(tuple, np.argwhere(close).tolist()))
        assert len(pairs) == 8 * 4 + 16 and frame.step == other.step


def test_general_triclinic_dump_matches_restricted_dump(tmp_path):
    script = """
        lattice custom 3 a1 1 0.2 0.1 a2 -0.1 1 0.3 a3 0.2 -0.3 1 basis 0 0.2 0.3 triclinic/general
        create_box 1 NULL -1 1 1 3 0 2
        create_atoms 1 box
        mass 1 40
        dump 1 all custom 1 restricted id type x y z
        dump 2 all custom 1 general id type x y z
        dump 3 all atom 1 scaled
        dump_modify 2 triclinic/general yes
        dump_modify 3 triclinic/general yes
        run 0
    """
    run_lammps(tmp_path, "units metal" + script)
    names = "restricted", "general", "scaled"
    first, *others = (
        next(iter(Trajectory([tmp_path / n], elements="Ar"))).to_atoms() for n in names
    )
    for atoms in others:
        np.testing.assert_allclose(atoms.cell[0], [6, 1.2, 0.6], atol=1e-9)
        np.testing.assert_allclose(atoms.cell.cellpar(), first.cell.cellpar())
        scaled = atoms.get_scaled_positions(wrap=False)
        np.testing.assert_allclose(scaled, first.get_scaled_positions(wrap=False), atol=1e-5)


def test_lammps_h5md_agrees_with_its_dump(tmp_path):
    script = """
        units metal
        region all block 0 9 0 10 0 11
        create_box 2 all
        create_atoms 2 random 5 1 NULL
        create_atoms 1 random 5 2 NULL
        mass * 40
        velocity all create 300 1
        fix move all nve
        dump 1 all custom 10 text id type x y z
        dump 2 all h5md 10 h5md position species every 20
        run 30
    """
    run_lammps(tmp_path, script)
    stored, written = (Trajectory([tmp_path / name], elements="Ar,Ca") for name in ("h5md", "text"))
    for frame, other in zip(stored, written, strict=True):
        assert frame.step == other.step and frame.numbers.tolist() == [20] * 5 + [18] * 5
        np.testing.assert_allclose(frame.cell, other.cell)
        assert_same_positions(frame, other.positions)


@pytest.mark.filterwarnings("ignore")
def test_h5md_written_by_mdanalysis_is_read(tmp_path):
    universe = MDAnalysis.Universe.empty(5, trajectory=True)
    positions = np.random.default_rng(0).uniform(0, 9, (2, 5, 3)).astype(np.float32)
    universe.load_new(positions, dt=0.5, dimensions=[9, 10, 11, 80, 70, 100])
    with MDAnalysis.Writer(str(tmp_path / "a.h5md"), 5, lengthunit="nm", timeunit="ps") as writer:
        for _ in universe.trajectory:
            writer.write(universe)
    frames = list(Trajectory([tmp_path / "a.h5md"], elements="Ar"))
    np.testing.assert_allclose([frame.positions for frame in frames], positions, atol=1e-5)
    np.testing.assert_allclose(frames[1].to_atoms().cell.cellpar(), universe.dimensions, atol=1e-4)
    assert [frame.time_fs for frame in frames] == [0, 500]


USABLE = [
    ("cl20.lammpstrj", "H,C,N,O", 101, "C48H48N96O96"),
    ("dpgen-14400.lammpstrj", "C,H", 1, "C960H2080"),
    ("ch4-o2.lammpstrj", "C,H,O", 1, "C10H40O40"),
    ("silica-reaxff-npt.lammpstrj", "Si,O", 51, "O384Si192"),
    ("ovito-water.unwrapped.lammpstrj.gz", "H,O", 2, "H2000O1000"),
    ("dpdata-conf_s_su.dump", "O,H", 2, "HO"),
    ("mdanalysis-albite_triclinic.dump", "Si", 1, "Si17"),
    ("mdanalysis-WIN_wat.lammpstrj", "H,O", 3, "H16O8"),
    ("mdanalysis-mass_q_elem.lammpstrj", None, 1, None),
    ("nanoreactor-xtb.trj", None, 300, "C13H33Cl7N2O15"),
    ("reaxkit-small.xmolout", None, 21, "Al128N128"),
    ("chemfiles-water.multistream.7.xyz.gz", None, 100, "H198O99"),
]


@pytest.mark.parametrize(("name", "elements", "count", "formula"), USABLE)
def test_reference_files_agree_with_ase(reference_data, name, elements, count, formula):
    path = reference_data / "trajectories" / name
    frames = list(Trajectory([path], elements=elements))
    is_dump = "lammpstrj" in name or "dump" in name
    with (gzip.open if name.endswith("gz") else open)(path, "rt") as file:
        expected = ase.io.read(file, ":", "lammps-dump-text" if is_dump else "xyz")
    assert len(frames) == count
    assert frames[0].to_atoms().get_chemical_formula() == (
        formula or expected[0].get_chemical_formula()
    )
    for frame, atoms in zip(frames, expected, strict=True):
        assert_same_positions(
            frame, atoms.positions - atoms.positions[0] + frame.positions[0], 1e-8
        )
        assert not is_dump or np.allclose(frame.cell, atoms.cell)
        check_type_map(frame)


def test_reference_bonds_file_agrees_with_python_parser(reference_data):
    path = reference_data / "trajectories" / "peek.bonds.reaxff"
    frames = list(Trajectory([path], elements="C,H,H,O,O,O,O,O"))
    for frame, block in zip(frames, path.read_text().split("Timestep")[1:], strict=True):
        expected = {}
        for line in block.splitlines()[1:]:
            if line.strip() and not line.startswith("#"):
                atom, _, count, *rest = map(float, line.split())
                partners = zip(rest[: int(count)], rest[int(count) + 1 :], strict=False)
                expected |= {(atom, other): order for other, order in partners if other > atom}
        pairs = map(tuple, frame.ids[frame.bonds].tolist())
        assert dict(zip(pairs, frame.orders, strict=True)) == expected
        check_type_map(frame)


@pytest.mark.parametrize(
    ("name", "elements", "cause"),
    [
        ("chemfiles-nacl.lammpstrj", "Na,Cl", "neither types nor elements"),
        ("chemfiles-detect_best_pos_repr.lammpstrj", None, "neither types nor elements"),
        ("chemfiles-detect_best_pos_repr.lammpstrj", "Ar", "Frame 3 .* 856 atoms"),
        ("chemfiles-extended.xyz", None, "Frame 2 .* 62 atoms"),
        ("dpdata-traj_with_random_type_id.dump", "Ta,Nb,W,Mo,V,Al", "Frame 2 .* id 1 Al"),
    ],
)
def test_unusable_reference_files_are_rejected(reference_data, name, elements, cause):
    with pytest.raises(InputError, match=cause):
        list(Trajectory([reference_data / "trajectories" / name], elements=elements))
