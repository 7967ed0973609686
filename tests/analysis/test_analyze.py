"""End-to-end tests of `analyze` and `trace`."""

import gzip
import subprocess
import tracemalloc
from collections import Counter

import ase.io
import networkx as nx
import numpy as np
import pytest
from ase import Atoms

import firedamp
from firedamp.analysis.events import SpeciesTracker
from firedamp.io.trajectories import Trajectory
from firedamp.md.defaults import DEFAULT_FORCE_FIELD
from firedamp.md.lammps import find_force_field
from firedamp.potential.model import Model
from support.common import make_box, read_all_files, run_firedamp
from support.event_checks import assert_events_are_consistent
from support.synthetic import ScriptedTrajectory

HOT_RUN_OPTIONS = {"mixture": "6 CH4 + 12 O2 + 9 OH + 4 H", "temperature": 4500, "threads": 1}
# The paper's route to cyclopropene, with a detour.
ROUTE = [
    "CH4 + OH => CH3 + H2O",
    "CH3 + O2 => CH3OO",
    "CH3OO => CH3 + O2",
    "CH3 + CO => CH2CO + H",
    "CH4 + H => CH3 + H2",
    "CH2CO + CH3 => cC3H2O + H2 + H",
    "CH4 + H => CH3 + H2",
    "cC3H2O + CH3 => cC3H4 + HCO",
]


@pytest.fixture(scope="module")
def script():
    script = ScriptedTrajectory({"CH4": 4, "O2": 2, "OH": 1, "CO": 1}, sites=3)
    for equation in ROUTE:
        script.add_frames(500)
        script.react(equation)
    script.add_frames(200)
    script.recross("HCO + H2 => CH3O", 80)
    script.add_frames(220)
    return script


@pytest.fixture(scope="module")
def dump(script, tmp_path_factory):
    return script.write_dump(tmp_path_factory.mktemp("dump") / "route.dump")


@pytest.fixture(scope="module")
def route_results(dump):
    options = {"timestep": "0.25fs", "temperature": 3000, "reacnetgenerator": True}
    return firedamp.analyze(dump, **options, out=dump.parent / "out")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return firedamp.burn(
        **HOT_RUN_OPTIONS, time="4ps", save_every="2fs", out=tmp_path_factory.mktemp("run")
    )


def test_network_fluxes_conserve_atoms(route_results):
    rows = route_results.reactions.set_index("equation")
    assert rows.loc["CH3 + O2 => CH3OO", ["count", "reverse_count", "net_count"]].tolist() == [
        1,
        1,
        0,
    ]
    assert rows["known"].to_dict() == {e: e.startswith(("CH4", "CH3 + CO")) for e in ROUTE}
    graph = nx.read_graphml(route_results.folder / "network.graphml")
    assert dict(graph.edges) == dict(route_results.graph.edges)
    assert [graph.edges["CH4", "CH3"][element] for element in "CH"] == [3, 9]
    assert graph.edges["CH3", "CH3OO"]["net_C"] == 0
    for name, node in graph.nodes.items():  # what flows in, less what flows out, stays
        gain = sum(atoms for _, _, atoms in graph.in_edges(name, data="C", default=0))
        gain -= sum(atoms for _, _, atoms in graph.out_edges(name, data="C", default=0))
        assert gain == Atoms(node["formula"]).symbols.count("C") * (node["final"] - node["initial"])
    summary = route_results.summary
    assert (summary["fuel"], summary["ignition_delay_ps"]) == ("CH4", 2.5)
    routes = summary["pathways"]["C"]
    assert sum(route["atoms"] for route in routes) == 3
    assert all(nx.is_path(graph, route["species"]) for route in routes)
    assert "cC3H4" in [route["species"][-1] for route in routes]


def test_trace_returns_the_lineage_with_times(route_results):
    trace = firedamp.trace(route_results.folder, "cyclopropene")
    without_detour = [0, 3, 4, 5, 6, 7]
    assert [step[:2] for step in trace.steps] == [((k + 1) / 2, ROUTE[k]) for k in without_detour]
    assert trace.fate is None
    assert [
        s.equation for s in firedamp.trace(route_results.folder, "C1C=C1", detours=True).steps
    ] == ROUTE
    assert firedamp.trace(route_results.folder, "CH3", molecule=1).fate.equation == ROUTE[1]
    assert firedamp.trace(route_results.folder, "CO").steps == []
    process = run_firedamp("trace", route_results.folder, "ketene")
    assert "2.000 ps  CH3 + CO => CH2CO + H\nIt ends:\n" in process.stdout
    for arguments, cause in (
        ({"species": "CH3O"}, "No CH3O"),
        ({"species": "H2", "molecule": 9}, "1 to 3"),
    ):
        with pytest.raises(firedamp.InputError, match=cause):
            firedamp.trace(route_results.folder, **arguments)


def test_reacnetgenerator_export_has_its_format(route_results):
    lines = (route_results.folder / "reacnetgenerator.species").read_text().splitlines()
    assert [line.split(":")[0] for line in lines] == [f"Timestep {40 * k}" for k in range(450)]
    words = lines[0].split()[2:]
    assert dict(zip(words[::2], words[1::2], strict=True)) == {
        "[H][C]([H])([H])[H]": "4",
        "[O]=[O]": "2",
        "[H][O]": "1",
        "[C]=[O]": "1",
    }
    first = (route_results.folder / "reacnetgenerator.reactionabcd").read_text().splitlines()[0]
    assert first == "2 [H]+[H][C]([H])([H])[H]->[H][C]([H])[H]+[H][H]"


def test_unusual_dump_layout_gives_identical_tables(script, route_results, tmp_path):
    rng, edge, lines = np.random.default_rng(0), script.edge, []
    types = [{6: 1, 1: 2 + atom % 2, 8: 4}[number] for atom, number in enumerate(script.numbers)]
    tilted = edge * np.array([[1, 0, 0], [1, 1, 0], [0, 0, 1]])  # the same lattice as the cube
    for index, positions in enumerate(script.frames):
        lines += ["ITEM: TIMESTEP", 40 * index, "ITEM: NUMBER OF ATOMS", len(types)]
        lines += ["ITEM: BOX BOUNDS xy xz yz pp pp pp", f"-5 {2 * edge - 5} {edge}"]
        lines += [f"3 {edge + 3} 0", f"3 {edge + 3} 0", "ITEM: ATOMS zsu q type xsu id ysu"]
        scaled = positions @ np.linalg.inv(tilted) + rng.integers(-3, 4, positions.shape)
        for atom in rng.permutation(len(types)):
            x, y, z = scaled[atom]
            lines.append(f"{z:.7f} -0.1 {types[atom]} {x:.7f} {7 * atom + 3} {y:.7f}")
    path = tmp_path / "odd.dump.gz"
    path.write_bytes(gzip.compress("".join(f"{line}\r\n" for line in lines).encode()))
    options = {"timestep": "0.25fs", "temperature": 3000, "out": tmp_path / "out"}
    with pytest.raises(firedamp.InputError, match='likely map is `elements="C,H,H,O"`'):
        firedamp.analyze(path, elements="H,C,C,O", **options)
    results = firedamp.analyze(path, elements="C,H,H,O", **options)
    for name in "species.csv", "reactions.csv":
        assert (results.folder / name).read_text() == (route_results.folder / name).read_text()


def test_sparse_frames_give_net_changes_and_the_reason(script, route_results, tmp_path):
    results = firedamp.analyze(
        script.write_dump(tmp_path / "a.dump", 20), timestep="0.25fs", out=tmp_path
    )
    assert results.summary["final"] == route_results.summary["final"]
    assert results.reactions["k"].isna().all()
    assert (results.mechanism, (tmp_path / "mechanism.yaml").exists()) == (None, False)
    assert "200 fs apart" in results.summary["notes"][0]


def test_missing_time_and_cell_give_counts_and_name_the_options(script, route_results, tmp_path):
    unbroken = [(frame - 0.05 * k + 3.5) % script.edge for k, frame in enumerate(script.frames)]
    ase.io.write(tmp_path / "bare.xyz", [Atoms(script.numbers, frame) for frame in unbroken], "xyz")
    process = run_firedamp("analyze", "bare.xyz", "--out", "bare", cwd=tmp_path)
    assert (process.returncode, "--frame-time" in process.stderr, "--cell" in process.stderr) == (
        0,
        1,
        1,
    )
    lines = (tmp_path / "bare" / "reactions.csv").read_text().splitlines()
    assert lines[1].startswith("CH4 + H => CH3 + H2,2,,,,")
    assert (tmp_path / "bare" / "species.csv").read_text().splitlines()[1].startswith(",")
    assert firedamp.trace(tmp_path / "bare", "CH3OO").steps[-1].time == 100
    options = {"frame_time": "10fs", "cell": script.edge, "temperature": 3000}
    given = firedamp.analyze(tmp_path / "bare.xyz", **options, out=tmp_path / "given")
    assert given.reactions.equals(route_results.reactions)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"timestep": "10fs", "frame_time": "10fs"}, "Give only one"),
        ({"timestep": "0.25"}, "needs a unit"),
        ({"timestep": "0.25ps"}, "`timestep` cannot be"),
        ({"temperature": -3}, "`temperature` cannot be"),
        ({"ramp_to": 3000}, "needs `temperature`"),
        ({"form_at": 1.7}, "`break_at` cannot be less"),
        ({"reference": "nowhere.yaml"}, "nowhere.yaml is neither a file"),
    ],
)
def test_invalid_options_are_rejected_without_output(dump, tmp_path, options, cause):
    with pytest.raises(firedamp.InputError, match=cause):
        firedamp.analyze(dump, **options, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_no_result_is_overwritten_or_counted_twice(dump, route_results, run, tmp_path):
    for directory in route_results.folder, run.folder:
        before = read_all_files(directory)
        with pytest.raises(firedamp.InputError, match="would overwrite"):
            firedamp.analyze(dump, out=directory)
        with pytest.raises(firedamp.InputError, match="count its events twice"):
            firedamp.analyze([directory, directory], out=tmp_path)
        assert read_all_files(directory) == before


@pytest.mark.parametrize(("name", "every"), [("all.extxyz", 5), ("some.dump", 7)])
def test_a_run_is_not_pooled_with_its_own_exported_trajectory(run, tmp_path, name, every):
    exported = firedamp.convert(run.folder, tmp_path / name, every=every).path
    with pytest.raises(firedamp.InputError, match="count its events twice"):
        firedamp.analyze([run.folder, exported], frame_time="9fs", temperature=4500, out=tmp_path)


def test_events_of_a_trajectory_are_found_once(dump, tmp_path, monkeypatch):
    trackers, initialize = [], SpeciesTracker.__init__

    def record_tracker(tracker, *arguments):
        trackers.append(tracker)
        initialize(tracker, *arguments)

    monkeypatch.setattr(SpeciesTracker, "__init__", record_tracker)
    results = firedamp.analyze(dump, timestep="0.25fs", temperature=3000, out=tmp_path)
    assert (len(trackers), len(results.events)) == (1, len(ROUTE))


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.long
def test_memory_does_not_grow_with_the_frame_count(tmp_path, threads):
    script, peaks = ScriptedTrajectory({"CH4": 30, "O2": 60}), []

    def record_peak(_):  # while frames are read: the report's own peak would hide them all
        peaks[-1] = tracemalloc.get_traced_memory()[1]

    for time_fs in 100, 6000, 14_000:  # the first loads the kernels
        script.add_frames(time_fs)
        path, out = script.write_dump(tmp_path / "long.dump"), tmp_path / str(time_fs)
        peaks.append(0)
        tracemalloc.start()
        firedamp.analyze(path, timestep="0.25fs", threads=threads, progress=record_peak, out=out)
        tracemalloc.stop()
    assert peaks[1] and peaks[2] - peaks[1] < 2e6  # the further frames' positions are 9 MB


def test_run_directory_and_trajectory_give_the_same_events(run, tmp_path):
    assert_events_are_consistent(run.folder)
    assert len(run.events) > 10
    stored = firedamp.analyze(run.folder, out=tmp_path / "stored")
    for name in "events.csv", "reactions.csv", "species.csv", "summary.json", "report.html":
        assert (stored.folder / name).read_text() == (run.folder / name).read_text()
    reanalysed = firedamp.analyze(run.folder / "trajectory", out=tmp_path / "again")
    # The run knows its molecules from before they were heated, and the trajectory does not.
    late = [
        results.events.query("time_ps > 0.2").to_numpy().tolist() for results in (reanalysed, run)
    ]
    assert late[0] == late[1]


def test_renumbering_and_moving_the_atoms_changes_nothing(run, tmp_path):
    frames = [frame.to_atoms() for frame in Trajectory([run.folder])][::5]
    order, tables = np.random.default_rng(0).permutation(len(frames[0])), []
    for name in "one", "other":
        ase.io.write(tmp_path / f"{name}.extxyz", frames)
        results = firedamp.analyze(
            tmp_path / f"{name}.extxyz", frame_time="10fs", out=tmp_path / name
        )
        tables.append([(results.folder / f"{t}.csv").read_text() for t in ("reactions", "species")])
        frames = [atoms[order] for atoms in frames]
        for atoms in frames:
            atoms.translate([3, -7, 11])
            atoms.wrap()
    assert tables[0] == tables[1]


def test_pooling_adds_counts_and_exposures(run, tmp_path):
    other = firedamp.burn(**HOT_RUN_OPTIONS, time="2ps", seed=2, out=tmp_path / "other")
    pooled = firedamp.analyze([run.folder, other.folder], out=tmp_path / "pooled")
    assert_events_are_consistent(pooled.folder)
    counts = [Counter(result.events["equation"]) for result in (run, other, pooled)]
    assert counts[0] + counts[1] == counts[2]
    # A step with no rate constant, whose hot products were never followed, reports no exposure.
    one, two, both = (
        r.rates.dropna(subset="k").set_index("equation") for r in (run, other, pooled)
    )
    shared = one.index.intersection(two.index)
    assert len(shared)
    for column in "count", "exposure":
        np.testing.assert_allclose(both[column][shared], one[column][shared] + two[column][shared])
    cooler = firedamp.burn(
        **HOT_RUN_OPTIONS | {"temperature": 3500}, time="2ps", seed=3, out=tmp_path / "cool"
    )
    mixed = firedamp.analyze([pooled.folder, cooler.folder], out=tmp_path / "mixed")
    assert set(mixed.rates["temperature_K"]) == {3500, 4500}
    assert mixed.reactions["k"].isna().all()


def test_committee_summary_locates_high_deviation(shipped_model, tmp_path):
    first, elements = shipped_model.members[0], shipped_model.card.elements
    second = dict(first, table=first["table"].copy())
    second["table"][elements.index("O") * (len(elements) + 1)] *= 0.5  # it deviates on O-O bonds
    Model(shipped_model.card, (first, second)).save(tmp_path / "two.npz")
    Model(shipped_model.card, (first,)).save(tmp_path / "one.npz")
    options = {"mixture": "6 CH4 + 3 O2", "temperature": 1500, "time": "1ps", "threads": 1}
    options["allow_extrapolation"] = True
    checked, alone = (
        firedamp.burn(**options, model=tmp_path / f"{name}.npz", out=tmp_path / name)
        for name in ("two", "one")
    )
    committee = checked.summary["committee"]
    assert (committee["checks"], [location["place"] for location in committee["places"]]) == (
        6,
        ["O2"],
    )
    assert "most often in O<sub>2</sub>" in checked.report.read_text()
    assert checked.thermo.equals(alone.thermo)
    assert alone.summary["committee"] is None
    assert "has one member" in alone.report.read_text()


@pytest.mark.long
def test_reaxff_dump_and_bonds_file_give_similar_events(lammps_executable, tmp_path):
    atoms = make_box("8 CH4 + 8 H2 + 16 OH", density=0.3)
    options = {"atom_style": "charge", "masses": True, "specorder": ["C", "H", "O"]}
    ase.io.write(tmp_path / "box.data", atoms, "lammps-data", **options)
    script = f"""units real
        atom_style charge
        read_data box.data
        pair_style reaxff NULL safezone 3 mincap 200
        pair_coeff * * {find_force_field(DEFAULT_FORCE_FIELD, lammps_executable)} C H O
        fix charges all qeq/reaxff 1 0 10 1e-4 reaxff
        velocity all create 3000 1
        fix motion all nvt temp 3000 3000 50
        timestep 0.25
        dump frames all atom 20 run.dump
        fix bonds all reaxff/bonds 20 run.bonds
        run 3600"""
    subprocess.run(
        [lammps_executable], input=script, text=True, cwd=tmp_path, check=True, capture_output=True
    )
    options = {"elements": "C,H,O", "timestep": "0.25fs", "cell": atoms.cell[0, 0]}
    dump, bonds = (
        firedamp.analyze(tmp_path / f"run.{kind}", **options, out=tmp_path / kind)
        for kind in ("dump", "bonds")
    )
    assert_events_are_consistent(bonds.folder)
    one, other = (Counter(results.events["equation"]) for results in (dump, bonds))
    assert one.total() >= 6
    assert (one & other).total() >= 0.7 * (one | other).total()
    main = [
        results.reactions.set_index("equation")["k"][one.most_common(1)[0][0]]
        for results in (dump, bonds)
    ]
    assert main[0] == pytest.approx(main[1], rel=0.3)
