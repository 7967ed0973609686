"""From positions to bonds, and from bonds to events."""

import itertools

import ase.build
import ase.io
import networkx as nx
import numpy as np
import pytest
from ase import Atoms
from ase.neighborlist import neighbor_list

import firedamp
from firedamp.analysis.events import SpeciesTracker
from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.chemistry.elements import get_tracking_radii
from firedamp.chemistry.trajectory_bonds import TrajectoryBondTracker, detect_bonds
from support.event_checks import assert_events_are_consistent
from support.synthetic import ScriptedTrajectory

NO_BONDS = np.zeros((0, 2), int)


def find_equations(numbers, bonds, changes):
    tracker = SpeciesTracker(np.array(numbers), np.array(bonds), lifetime=50)
    tracker.apply_changes(np.array(changes))
    tracker.finalize_events()
    return [str(event.reaction) for event in tracker.events]


CH4_AND_OH = [6, 1, 1, 1, 1, 8, 1], [[0, 1], [0, 2], [0, 3], [0, 4], [5, 6]]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([[10, 4, 5, 1], [300, 0, 4, 0]], ["CH4 + OH => CH3 + H2O"]),  # shared for a long time
        ([[10, 0, 4, 0], [50, 4, 5, 1]], ["CH4 + OH => CH3 + H2O"]),  # in flight for a short one
        ([[10, 0, 4, 0], [90, 4, 5, 1]], ["CH4 => CH3 + H", "OH + H => H2O"]),
        ([[10, 0, 4, 0], [10, 4, 5, 1], [90, 0, 4, 1], [90, 4, 5, 0]], []),
        ([[10, 0, 4, 0], [200, 0, 4, 1]], ["CH4 => CH3 + H", "CH3 + H => CH4"]),
        ([[10, 0, 4, 0], [10, 5, 6, 0]], ["CH4 => CH3 + H", "OH => H + O"]),  # at once, but apart
    ],
)
def test_changes_that_belong_together_are_one_event(changes, expected):
    assert find_equations(*CH4_AND_OH, changes) == expected


def test_changes_at_the_far_ends_of_a_chain_are_two_events_unless_they_come_at_once():
    numbers, chain = [1, 6, 6, 6, 6, 6, 1], [[k, k + 1] for k in range(6)]
    assert len(find_equations(numbers, chain, [[10, 0, 1, 0], [30, 5, 6, 0]])) == 2
    assert len(find_equations(numbers, chain, [[10, 0, 1, 0], [10, 5, 6, 0]])) == 1
    assert len(find_equations(numbers, chain, [[10, 0, 1, 0], [30, 2, 3, 0]])) == 1


def test_a_sharply_bent_peroxy_radical_is_no_ring_but_dioxirane_is():
    bonds = [[0, 1], [1, 2], [0, 3], [0, 4], [0, 5]]
    assert find_equations([6, 8, 8, 1, 1, 1], bonds, [[10, 0, 2, 1], [400, 0, 2, 0]]) == []
    (closure,) = find_equations([6, 8, 8, 1, 1], bonds[:-1], [[10, 0, 2, 1]])
    assert closure == "CH2OO => c-CH2OO"


@pytest.mark.parametrize("seed", range(12))
def test_events_are_consistent_for_random_bond_changes(seed):
    rng, numbers = np.random.default_rng(seed), np.array([6, 6, 6, 8, 8, 8, 7, *[1] * 7])
    pairs, bonded, changes, time_index = list(itertools.combinations(range(14), 2)), set(), [], 0
    for _ in range(300):
        pool = sorted(bonded) if rng.random() < len(bonded) / 18 else pairs
        pair = pool[rng.integers(len(pool))]
        time_index += int(rng.exponential(5 + 10 * seed)) + (
            bool(changes) and pair in get_latest_pairs(changes)
        )
        bonded ^= {pair}
        changes.append([time_index, *pair, pair in bonded])
    changes += [[time_index + 1, *pair, 0] for pair in bonded if 1 in numbers[list(pair)]]
    batch = SpeciesTracker(numbers, NO_BONDS, 50)
    incremental = SpeciesTracker(numbers, NO_BONDS, 50)
    batch.apply_changes(np.array(changes))
    for confirmed_time_index in range(time_index + 2):
        incremental.apply_changes(
            np.array([row for row in changes if row[0] == confirmed_time_index])
        )
        incremental.finalize_events(confirmed_time_index)
    batch.finalize_events()
    incremental.finalize_events()
    assert [e[:3] for e in incremental.events] == [e[:3] for e in batch.events]
    assert len(batch.events) > 5
    assert [e.time_index for e in batch.events] == sorted(e.time_index for e in batch.events)
    present = set(batch.initial_molecules)
    for event in batch.events:
        assert present.issuperset(event.reactants)
        present = present.difference(event.reactants).union(event.products)
        assert sorted(atom for molecule in present for atom in molecule.atoms) == list(range(14))
    heavy = nx.Graph(pair for pair in bonded if 1 not in numbers[list(pair)])
    heavy.add_nodes_from(range(14))
    assert {m.atoms for m in present} == {tuple(sorted(c)) for c in nx.connected_components(heavy)}
    for molecule in present:
        formula = batch.species[molecule.name].formula
        assert sorted(Atoms(formula).numbers) == sorted(numbers[list(molecule.atoms)])


def get_latest_pairs(changes):
    return [tuple(row[1:3]) for row in changes if row[0] == changes[-1][0]]


@pytest.mark.parametrize("seed", range(16))
def test_linked_pairs_match_ase_in_any_cell(seed):
    rng = np.random.default_rng(seed)
    edges = rng.choice([2.5, 6, 14, 40], 3)
    cell = np.diag(edges) + np.tril(rng.uniform(-0.6, 0.6, (3, 3)), -1) * edges
    count = int(np.clip(edges.prod() * 0.1, 2, 500))
    atoms = Atoms(rng.choice([1, 6, 8, 11, 18], count), cell=cell, pbc=rng.random(3) < 0.7)
    tracker = TrajectoryBondTracker(
        atoms.numbers,
        NO_BONDS,
        DEFAULT_CRITERIA._replace(breaking_ratio=DEFAULT_CRITERIA.formation_ratio),
    )
    bonds = set()
    for time_index in 1, 2:  # in the second, the cell has changed
        atoms.set_cell(atoms.cell * 1.1)
        atoms.set_scaled_positions(rng.random((count, 3)) + atoms.pbc * rng.integers(-2, 3, 3))
        changes = tracker.update_from_positions(
            atoms.positions, atoms.cell.array, atoms.pbc, time_index, time_index
        )
        bonds ^= set(map(tuple, changes[:, 1:3].tolist()))
        pairs = zip(
            *neighbor_list(
                "ij", atoms, DEFAULT_CRITERIA.formation_ratio * get_tracking_radii(atoms.numbers)
            ),
            strict=True,
        )
        assert bonds == {(a, b) for a, b in pairs if a < b and 18 not in atoms.numbers[[a, b]]}


def test_a_first_frame_keeps_stretched_bonds_and_makes_none_across_a_ring():
    methane = ase.build.molecule("CH4")
    methane.set_distance(0, 1, 1.85, fix=0)
    assert len(detect_bonds(methane)) == 4
    assert len(detect_bonds(ase.build.molecule("cyclobutene"))) == 10
    assert len(detect_bonds(Atoms("O4", [[0, 0, z] for z in (0, 1.2, 3.2, 4.4)]))) == 2


SCRIPT = [
    "CH4 + O2 => CH3 + HO2",
    "CH3 + O2 => CH3OO",
    "CH3OO => CH2O + OH",
    "CH4 + OH => CH3 + H2O",
    "HO2 => O2 + H",
    "CH2O + H => HCO + H2",
    "HCO => CO + H",
    "CH3 + H => CH4",
    "CO + O2 => CO2 + O",
    "CH4 + O => CH3O + H",
    "CH3O => CH2OH",
]


@pytest.mark.parametrize("seed", range(3))
def test_detected_events_equal_the_scripted_ones(seed, tmp_path):
    script = ScriptedTrajectory({"CH4": 6, "O2": 8, "Ar": 2}, seed, sites=4)
    for equation in SCRIPT:
        script.add_frames(70)
        script.collide("CH4", "O2", script.rng.choice([10, 20, 40]))
        script.add_frames(30)
        script.recross(equation, script.rng.choice([10, 30, 40]))
        script.add_frames(60)
        script.collide("O2", "Ar", 120)
        script.react(equation)
    script.add_frames(70)
    results = firedamp.analyze(
        script.write_dump(tmp_path / "a.dump"), timestep="0.25fs", out=tmp_path
    )
    assert results.events[["time_ps", "equation", "atoms"]].to_numpy().tolist() == [
        [pytest.approx(time), equation, " ".join(str(atom + 1) for atom in atoms)]
        for time, equation, atoms in script.true_events
    ]
    assert_events_are_consistent(tmp_path)


def test_a_radical_of_80_fs_is_kept_with_its_lifetime(tmp_path):
    script = ScriptedTrajectory({"CO": 1, "OH": 1})
    for equation in "CO + OH => HOCO", "HOCO => CO2 + H":
        script.add_frames(80)
        script.react(equation)
    script.add_frames(80)
    dump = script.write_dump(tmp_path / "a.dump")
    results = firedamp.analyze(dump, timestep="0.25fs", out=tmp_path / "usual")
    assert results.summary["species"]["HOCO"]["lifetime_ps"] == pytest.approx(0.08)
    script.add_frames(200)
    long_lifetime = firedamp.analyze(
        script.write_dump(dump), timestep="0.25fs", lifetime="120fs", out=tmp_path
    )
    assert long_lifetime.events["equation"].tolist() == ["CO + OH => CO2 + H"]


def test_hydrogen_shift_to_the_adjacent_atom_is_detected(tmp_path):
    before, after = ase.build.molecule("CH3O"), ase.build.molecule("CH3O")
    after.positions[2] = after.positions[1] + (0, 0, 0.96)  # 1.7 Å from the carbon
    ase.io.write(tmp_path / "a.xyz", [before] * 10 + [after] * 10)
    results = firedamp.analyze(tmp_path / "a.xyz", frame_time="10fs", out=tmp_path)
    assert results.events[["time_ps", "equation"]].to_numpy().tolist() == [[0.1, "CH3O => CH2OH"]]


def test_continuously_changing_metal_gives_events_of_bounded_duration(tmp_path):
    rng, frames = np.random.default_rng(0), [ase.build.bulk("Na", cubic=True) * 6]
    frames[0].set_cell(frames[0].cell * 0.8, scale_atoms=True)
    for _ in range(80):
        frames.append(frames[-1].copy())
        frames[-1].rattle(0.06, rng=rng)
    ase.io.write(tmp_path / "sodium.extxyz", frames)
    results = firedamp.analyze(tmp_path / "sodium.extxyz", frame_time="10fs", out=tmp_path)
    assert len(results.events) >= 3
    assert {species["formula"] for species in results.summary["species"].values()} == {"Na432"}
    assert nx.read_graphml(tmp_path / "network.graphml").number_of_edges() == len(results.events)
    assert_events_are_consistent(tmp_path)


@pytest.mark.parametrize(
    ("name", "elements", "start"),
    [
        ("cl20.lammpstrj", "H,C,N,O", {"C6H6N12O12": 8}),
        ("dpgen-14400.lammpstrj", "C,H", None),
        ("ch4-o2.lammpstrj", "C,H,O", {"CH4": 10, "O2": 20}),
        ("peek.bonds.reaxff", "C,H,H,O,O,O,O,O", {"C114H74O18": 5}),
        ("nanoreactor-xtb.trj", None, None),
        ("reaxkit-small.xmolout", None, {"Al128N128": 1}),
        ("silica-reaxff-npt.lammpstrj", "Si,O", {"O384Si192": 1}),
        ("ovito-water.unwrapped.lammpstrj.gz", "H,O", {"H2O": 1000}),
        ("chemfiles-water.multistream.7.xyz.gz", None, None),
        ("dpdata-conf_s_su.dump", "O,H", {"HO": 1}),
        ("mdanalysis-albite_triclinic.dump", "Si", None),
        ("mdanalysis-WIN_wat.lammpstrj", "H,O", {"H2O": 8}),
        ("mdanalysis-mass_q_elem.lammpstrj", None, None),
    ],
)
def test_events_are_consistent_for_other_programs_files(
    reference_data, tmp_path, name, elements, start
):
    path = reference_data / "trajectories" / name
    summary = firedamp.analyze(path, elements=elements, frame_time="60fs", out=tmp_path).summary
    assert_events_are_consistent(tmp_path)
    if start:
        formulas = {summary["species"][s]["formula"]: n for s, n in summary["initial"].items()}
        assert formulas == start


@pytest.mark.parametrize(
    ("name", "elements", "cause"),
    [
        ("chemfiles-detect_best_pos_repr.lammpstrj", None, "neither types nor elements"),
        ("chemfiles-nacl.lammpstrj", None, "neither types nor elements"),
        ("chemfiles-extended.xyz", None, "Frame 2 .* has 62 atoms"),
        ("dpdata-traj_with_random_type_id.dump", "Ta,Nb,W,Mo,V,Al", "Frame 2 .* keep its element"),
        ("cl20.lammpstrj", "C,H,N,O", 'likely map is `elements="H,C,N,O"`'),
    ],
)
def test_invalid_files_are_rejected_with_the_cause(reference_data, tmp_path, name, elements, cause):
    with pytest.raises(firedamp.InputError, match=cause):
        firedamp.analyze(reference_data / "trajectories" / name, elements=elements, out=tmp_path)
    assert not list(tmp_path.iterdir())
