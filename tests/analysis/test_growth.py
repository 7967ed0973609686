"""How time, memory and output size grow with the events and the frames."""

import re
import tracemalloc
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

import firedamp
from firedamp.analysis.network import ElementFlux
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report.pathways import format_route
from firedamp.report.run_page import write_run_report
from support.histories import make_history
from support.synthetic import ScriptedTrajectory


def measure_peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def make_flux(edges):
    flux = ElementFlux()
    flux.atoms.update(edges)
    return flux


def test_peak_memory_of_tables_and_report_does_not_grow_with_the_frames(tmp_path):
    script = ScriptedTrajectory({"CH4": 30, "O2": 60})

    def measure_report_peak(added_time_fs):
        script.add_frames(added_time_fs)
        path = script.write_dump(tmp_path / "long.dump")
        options = {"timestep": "0.25fs", "threads": 1, "out": tmp_path / str(added_time_fs)}
        # Progress is reported while frames are read, so the remaining peak is the later stages'.
        return measure_peak_bytes(
            lambda: firedamp.analyze(path, progress=lambda _: tracemalloc.reset_peak(), **options)
        )

    script.add_frames(100)  # imports and kernels are loaded outside the measurement
    firedamp.analyze(
        script.write_dump(tmp_path / "a.dump"), timestep="0.25fs", out=tmp_path / "warm-up"
    )
    short_peak, long_peak = measure_report_peak(2000), measure_report_peak(10_000)
    assert long_peak - short_peak < 1e6  # the added frames' positions are 3 MB in float32


def test_report_of_one_large_molecule_has_a_bounded_diagram_and_routes(tmp_path):
    history = make_history(["C" * 90], volume=1e6)
    bonds = history.initial_bonds[(history.numbers[history.initial_bonds] == 1).any(axis=1)]
    broken = np.random.default_rng(0).permutation(bonds)[:100]
    history.changes = np.column_stack([np.arange(100) * 90 + 1, broken, np.zeros(100, int)])
    analysis = RunAnalysis([history], ReferenceMechanism("gri30.yaml"))
    assert len(analysis.summary["pathways"]["C"][0]["species"]) == 101
    write_run_report(tmp_path / "report.html", analysis)
    page = (tmp_path / "report.html").read_text()
    heights = re.findall(r'class="diagram" width="[^"]*" height="([^"]*)"', page)
    assert len(heights) == 2 and max(map(float, heights)) < 2200
    assert page.count('<g class="box"') <= 2 * 13
    assert "89 more species" in page


def test_long_route_is_abbreviated_and_short_route_is_complete():
    assert format_route(list("ABCDEFGHIJKLM")) == " => ".join("ABCDEFGHIJKLM")
    expected = [*"ABCDEF", "… 2 more species …", *"IJKLMN"]
    assert format_route(list("ABCDEFGHIJKLMN")) == " => ".join(expected)


def test_pathway_search_memory_is_linear_in_the_route_length():
    def measure_search_peak(length):
        names = [f"S{index}" for index in range(length)]
        flux = make_flux(pairwise(names))
        assert flux.find_pathways(names[0], names[-1:]) == [(names, 1)]
        return measure_peak_bytes(lambda: flux.find_pathways(names[0], names[-1:]))

    assert measure_search_peak(4000) < 6 * measure_search_peak(1000)


@pytest.mark.parametrize("seed", range(10))
def test_first_pathway_is_as_wide_as_the_best_of_all_paths(seed):
    rng, names = np.random.default_rng(seed), list("ABCDEFG")
    edges = {(a, b): int(rng.integers(1, 30)) for a in names for b in names if a < b}
    graph = nx.DiGraph(list(edges))
    expected_atoms = max(
        min(edges[edge] for edge in path) for path in nx.all_simple_edge_paths(graph, "A", "G")
    )
    pathway = make_flux(edges).find_pathways("A", ["G"])[0]
    assert pathway.atoms == min(edges[edge] for edge in pairwise(pathway.species)) == expected_atoms
