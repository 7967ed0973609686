"""Figures and diagrams from Python, without a browser."""

from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from firedamp.analysis.network import ElementFlux
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report.depiction import list_shapes
from firedamp.report.figures import create_figure, create_log_axis, create_trace
from firedamp.report.matplotlib_renderer import draw_figure
from firedamp.report.pathways import _select_main_fluxes, format_route
from firedamp.report.time_axis import format_duration
from firedamp.utils.errors import InputError
from support.histories import make_history
from support.pyrolysis import make_pyrolysis_history
from support.replica_pools import publish_analysis


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    conditions = [(temperature, seed) for temperature in (2000, 2400, 2800) for seed in (0, 1)]
    histories = [make_pyrolysis_history(t, t + seed, "butane", 50) for t, seed in conditions]
    analysis = RunAnalysis(histories, ReferenceMechanism("h2o2.yaml"))
    return publish_analysis(tmp_path_factory.mktemp("pool"), analysis)


def read_svg_text(path):
    return [text for text in ElementTree.parse(path).getroot().itertext() if text.strip()]


def test_saved_figure_has_subscripts_and_no_hidden_curve(pool, tmp_path):
    figure = pool.plot_species("methyl", "CCCC", "C2H5", group="2400 K")
    figure.update_traces(visible="legendonly", selector={"legendgroup": "C2H5"})
    for suffix in "svg", "pdf", "png":
        figure.save(tmp_path / f"species.{suffix}", width=336, height=288)
    texts = read_svg_text(tmp_path / "species.svg")
    assert {"CH₃", "nC₄H₁₀", "2400 K", "Time (ps)"} <= set(texts) and "C₂H₅" not in texts
    assert b"/FontFile2" in (tmp_path / "species.pdf").read_bytes()  # embedded TrueType
    assert Image.open(tmp_path / "species.png").size == (1050, 900)  # 3.5 × 3 inches at 300 dpi


def test_saved_diagram_has_its_arrow_labels(pool, tmp_path):
    pool.figures["pathways-C"].save(tmp_path / "carbon.svg")
    fluxes = pool.flux.query("element == 'C'")["net_atoms"].astype(str)
    assert {"nC₄H₁₀", *fluxes} <= set(read_svg_text(tmp_path / "carbon.svg"))


@pytest.mark.long
def test_every_figure_saves_in_every_format(pool, tmp_path):
    for index, figure in enumerate(pool.figures.values()):
        for suffix in "svg", "pdf", "png":
            figure.write_image(path := tmp_path / f"{index}.{suffix}")
            assert path.stat().st_size > 2000


def test_invalid_arguments_are_named(pool, tmp_path):
    with pytest.raises(InputError, match=r"\.pdf, \.svg or \.png"):
        pool.figures["fuel"].save(tmp_path / "fuel.docx")
    with pytest.raises(InputError, match="2000 K"):
        pool.plot_species("CH3", group="300 K")
    with pytest.raises(InputError, match="No benzene"):
        pool.plot_species("benzene")


def test_every_fitted_reaction_has_an_arrhenius_plot_with_its_unit(pool):
    fitted = pool.reactions.dropna(subset="Ea")["equation"]
    titles = [pool.figures[f"arrhenius: {e}"].layout.yaxis.title.text for e in fitted]
    assert titles == ["k (1/s)"] * 2


def test_band_ends_at_the_molecules_that_the_box_can_hold(pool):
    fuel = pool.curves.query("species == 'nC4H10'")
    assert fuel["high"].max() == 50 and (2 * fuel["mean"] - fuel["low"]).max() > 55


@pytest.mark.parametrize("ratio", [1, 1.3, 4, 11, 90, 900, 1e4, 1e12])
@pytest.mark.parametrize("is_automatic", [False, True])
def test_logarithmic_axis_has_at_least_three_distinct_labels(ratio, is_automatic):
    values = [2.1e13, 2.1e13 * ratio]
    yaxis = {"type": "log"} if is_automatic else create_log_axis(values)
    (axes,) = draw_figure(
        create_figure([create_trace([0, 1], values, "")], "", "", yaxis=yaxis)
    ).axes
    low, high = axes.get_ylim()
    labels = [t.get_text() for t in axes.get_yticklabels() if low <= t.get_position()[1] <= high]
    assert len(set(labels)) == len(labels) >= 3


@pytest.mark.parametrize("seed", range(10))
def test_diagram_has_its_routes_and_a_source_for_every_species(seed):
    rng, flux = np.random.default_rng(seed), ElementFlux()
    for _ in range(150):  # atoms that walk from the fuel, S0
        walk = np.append(0, rng.integers(1, 5, rng.integers(1, 8)).cumsum())
        flux.atoms.update(pairwise(f"S{index}" for index in walk))
    gains = {f"S{index}": 0 for index in range(40)}
    for (source, target), count in flux.atoms.items():
        gains[source] -= count
        gains[target] += count
    graph, routes = _select_main_fluxes(flux, flux.find_pathways("S0", list(gains)), {"S0"}, ())
    assert [name for name in graph if not graph.pred[name]] == ["S0"]
    assert all(graph.has_edge(*edge) for route in routes for edge in pairwise(route.species))
    assert gains[routes[0].species[-1]] == max(gains.values())


def test_duration_has_a_unit_that_suits_it():
    durations = [0, 0.25, 1000, 12_345, 5.7e10, 3.9e13]
    expected = ["0 ps", "0.25 ps", "1000 ps", "12.3 ns", "57 ms", "39 s"]
    assert list(map(format_duration, durations)) == expected


def test_hyperdynamics_run_of_seconds_has_axes_in_seconds_and_a_boost_curve(tmp_path):
    history = make_pyrolysis_history(2400, 0, "ethane", molecule_count=4)
    history.physical_times_fs = 39e15 * np.linspace(0, 1, len(history.time_indices)) ** 3
    results = publish_analysis(tmp_path, RunAnalysis([history], ReferenceMechanism("h2o2.yaml")))
    figure = results.plot_species("ethane")
    assert (figure.layout.xaxis.title.text, figure.data[0].x[-1]) == ("Time (s)", 39)
    assert "covered <b>39 s</b> in 20 ps of MD" in results.report.read_text()
    boosts = results.figures["boost"].data[0].y
    assert boosts[-1] == pytest.approx(3 * 39e12 / 20, rel=0.02)


def test_carbon_numbers_are_on_a_linear_axis_with_one_bar_for_char(tmp_path):
    history = make_history(["CH4", "propane", "C" * 45, "C" * 50])
    results = publish_analysis(tmp_path, RunAnalysis([history], ReferenceMechanism("h2o2.yaml")))
    figure = results.figures["carbon-numbers"]
    (bars,), masses = figure.data, np.array([16.04, 44.10, 633.2 + 703.4])
    assert bars.x == tuple(range(41)) and figure.layout.xaxis.ticktext[-1] == "40+"
    assert np.take(bars.y, [1, 3, 40]) == pytest.approx(masses / masses.sum(), abs=1e-4)


def test_radical_has_a_visible_dot():
    dots = [
        [shape for shape in list_shapes(parse_species(name), 0, 0) if "fillcolor" in shape]
        for name in ("benzyl", "toluene")
    ]
    assert [[dot["line"]["width"] > 1 for dot in found] for found in dots] == [[True], []]


def test_long_route_is_abbreviated():
    route = [f"S{index}" for index in range(20)]
    assert format_route(route, 2) == "S0 => S1 => … 16 more species … => S18 => S19"


def test_half_life_axis_includes_the_runs_that_ended_first(pool):
    figure = pool.figures["ignition"]
    low, high = 10 ** np.array(figure.layout.yaxis.range)
    assert [trace.name for trace in figure.data] == ["Run", "Longer than the run", "Mean"]
    assert all(low < time < high for trace in figure.data for time in trace.y)
