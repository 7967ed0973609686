"""The HTML reports, in Chromium."""

import re
from xml.etree import ElementTree

import ase.build
import ase.io
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import firedamp
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report.run_page import write_run_report
from support.common import ROOT
from support.pyrolysis import make_pyrolysis_history
from support.replica_pools import make_dissociation_history, publish_known_pool
from support.synthetic import split_equation

MAIN_TRACES = "document.getElementById('main-species').data"


@pytest.fixture(scope="module")
def open_page(chromium):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        def open_offline(path, *scripts):
            """Only one page stays open, since WebGL without a GPU keeps a core busy."""
            for context in browser.contexts:
                if context.pages[0].url == path.as_uri():
                    return context.pages[0]
                context.close()
            page, problems = browser.new_page(offline=True), []
            page.set_default_timeout(180_000)
            page.on("pageerror", problems.append)
            allowed_urls = {file.as_uri() for file in (path, *scripts)}
            page.on("request", lambda r: r.url in allowed_urls or problems.append(r.url))
            page.goto(path.as_uri())
            # A figure without data for the selected conditions has only an annotation.
            page.wait_for_function("plots.every(p => p.querySelector('.trace, .annotation'))")
            assert not problems
            return page

        yield open_offline


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    options = {"temperature": 4500, "time": "3ps", "threads": 1, "model": "cho"}
    return firedamp.burn("6 CH4 + 12 O2 + 9 OH", **options, out=tmp_path_factory.mktemp("run"))


@pytest.fixture
def page(open_page, run):
    return open_page(run.report)


def test_run_report_plots_the_results(page, run):
    plotted = page.evaluate("document.getElementById('main-species').data.map(t => [t.name, t.y])")
    assert dict(plotted)["CH₄"] == run.species["CH4"].tolist()
    assert page.locator("#species tbody tr").count() == len(run.species.columns)
    total = page.evaluate("document.getElementById('energy').data[0].y")
    assert total == pytest.approx(run.thermo["total_eV"].tolist())


def test_the_tables_search_and_sort(page, run):
    page.fill("[data-searches=reactions]", "oh CH4")
    rows = page.locator("#reactions tbody tr:visible td:first-child").all_inner_texts()
    assert all({"OH", "CH4"} <= set(row.split()) for row in rows)
    row_count = sum("well-skipping" not in row for row in rows)  # those are not in `reactions`
    assert row_count == sum({"OH", "CH4"} <= set(e.split()) for e in run.reactions["equation"]) > 0
    page.locator("#species th", has_text="Final").locator("button").press("Enter")
    final_counts = page.locator("#species tbody td:nth-child(6)").all_inner_texts()
    assert list(map(int, final_counts)) == sorted(run.species.iloc[-1], reverse=True)


def list_shown_equations(page):
    rows = page.locator("#reactions tbody tr:not([hidden])")
    return rows.evaluate_all("rows => rows.map(row => row.dataset.equation)")


def list_plotted_species(page):
    return page.evaluate(f"{MAIN_TRACES}.filter(t => !t.fill).map(t => t.legendgroup)")


@pytest.mark.long
def test_search_reads_equations_and_common_names(page):
    page.fill("[data-searches=reactions]", "")
    sides = {e: split_equation(e) for e in list_shown_equations(page)}
    queries = {
        "CH4+OH": lambda *both: any({"CH4", "OH"} <= set(side) for side in both),
        "methane + hydroxyl -> water": lambda r, p: {"CH4", "OH"} <= set(r) and "H2O" in p,
        "=> OH": lambda _, products: "OH" in products,
        "CH₄ →": lambda reactants, _: "CH4" in reactants,
        "2 OH =>": lambda reactants, _: reactants.count("OH") > 1,
        "methyl": lambda reactants, products: "CH3" in [*reactants, *products],
        "->": lambda *_: True,
    }
    for query, is_match in queries.items():
        page.fill("[data-searches=reactions]", query)
        assert list_shown_equations(page) == [e for e in sides if is_match(*sides[e])], query
    page.locator("[data-species=H2O] [data-role=products]").dispatch_event("click")
    assert list_shown_equations(page) == [e for e in sides if "H2O" in sides[e][1]]


@pytest.mark.long
def test_click_on_a_row_adds_and_removes_its_curve(page, run):
    name, initial = run.species.columns[-1], list_plotted_species(page)
    cell = page.locator(f'#species [data-species="{name}"] td:nth-child(3)')
    cell.dispatch_event("click")
    assert list_plotted_species(page) == [*initial, name]
    assert max(page.evaluate(f"{MAIN_TRACES}.at(-1).y")) == run.summary["species"][name]["most"]
    cell.dispatch_event("click")
    assert list_plotted_species(page) == initial


@pytest.mark.long
def test_figures_and_diagrams_are_saved_as_svg(page):
    page.click("#elements >> text=Oxygen")
    page.locator("#main-species .traces", has_text="OH").locator("rect").first.click()
    page.wait_for_function(f"{MAIN_TRACES}.some(trace => trace.visible === 'legendonly')")
    for button, text in ("#save-diagram", "H₂O"), ("#main-species .modebar-btn >> nth=0", "CH₄"):
        with page.expect_download() as saved:
            page.locator(button).dispatch_event("click")
        drawing = ElementTree.parse(saved.value.path()).getroot()
        assert drawing.tag.endswith("}svg")
        assert text in "".join(drawing.itertext())
    assert "OH" not in drawing.itertext()


@pytest.mark.long
def test_animation_shows_its_reaction_and_plays(page, run):
    clips = page.locator(".clip-viewer").evaluate("v => readData(v).clips")
    assert len(clips) >= 0.7 * min(len(run.reactions), 24)
    snapshots = page.locator(".snapshot-viewer").evaluate("v => readData(v).snapshots")
    assert len(snapshots[0]["positions"]) == run.summary["atoms"]
    animation = next(clip for clip in clips if clip["label"].startswith("CH₄ + OH → CH₃ + H₂O,"))
    frames, numbers = np.array(animation["frames"]), np.array(animation["numbers"])
    from_oxygen = np.linalg.norm(frames - frames[:, numbers == 8], axis=2)[:, numbers == 1]
    assert (from_oxygen[[0, -1]] < 1.6).sum(axis=1).tolist() == [1, 2]  # hot O-H bonds stretch far
    first = page.evaluate("document.getElementById('animation').data[0].x[0]")
    page.click("#play")
    page.wait_for_function(f"document.getElementById('animation').data[0].x[0] != {first}")
    page.click("#play")


@pytest.mark.long
def test_playing_keeps_the_camera(page):
    read_eye = "document.getElementById('animation')._fullLayout.scene._scene.getCamera().eye.x"
    page.locator("#animation").scroll_into_view_if_needed()
    box, initial = page.locator("#animation").bounding_box(), page.evaluate(read_eye)
    page.mouse.move(box["x"] + 200, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"] + 230, steps=2)
    page.mouse.up()
    page.wait_for_function(f"Math.abs({read_eye} - {initial}) > 0.05")
    start = page.input_value("#animation-frame")
    page.click("#play")
    page.wait_for_function(f"document.getElementById('animation-frame').value != {start}")
    page.click("#play")
    assert abs(page.evaluate(read_eye) - initial) > 0.05


@pytest.mark.long
@pytest.mark.parametrize("temperatures", [[2800], [2300, 2301, 2900, 2901]])
def test_report_of_500_species_plots_prints_and_fits_a_narrow_window(
    open_page, tmp_path, temperatures
):
    histories = [
        make_pyrolysis_history(round(t, -1), t, later_steps=1200 // len(temperatures))
        for t in temperatures
    ]
    analysis = RunAnalysis(histories, ReferenceMechanism("gri30.yaml"))
    write_run_report(tmp_path / "report.html", analysis)
    page = open_page(tmp_path / "report.html")
    assert page.locator("#species tbody tr").count() == len(analysis.species) > 500
    assert 2 <= page.locator(".flux:visible .box").count() <= 13
    widths = page.locator(".scroll").evaluate_all("s => s.map(e => e.scrollWidth - e.clientWidth)")
    assert max(widths) <= 1  # no column is out of view
    last_row = page.locator("#species tbody tr").last
    last_row.locator("input").check()
    assert last_row.get_attribute("data-species") in list_plotted_species(page)
    page.set_viewport_size({"width": 640, "height": 900})
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator("#reactions td").first.bounding_box()["width"] > 200
    reason = page.locator("#reactions .reason").first.bounding_box()
    assert reason["x"] + reason["width"] < 640
    page.emulate_media(media="print")
    assert page.locator(".diagram:visible").count() == 2
    assert page.locator(".search .note:visible").count() == 2  # how many rows are printed
    overflows = "s => s.map(e => Math.max(e.scrollHeight - e.clientHeight, e.scrollWidth - 680))"
    assert max(page.locator(".scroll").evaluate_all(overflows)) <= 1


@pytest.mark.long
def test_pooled_report_shows_mean_and_interval_per_temperature(open_page, tmp_path):
    pool = publish_known_pool(tmp_path)
    page = open_page(pool.report)
    assert page.locator("#ignition-delays tr").count() == 5
    assert page.locator("#arrhenius, #ignition, #fuel").count() == 3
    assert page.inner_text(".cards:visible").split()[:3] == ["0", "→", "80"]  # H, in one run
    page.click("#species [data-species=H] td:nth-child(2)")
    page.locator("[data-link=group] select").first.select_option("3000 K")
    assert list_plotted_species(page) == ["H2"]
    plotted = dict(page.evaluate(f"{MAIN_TRACES}.map(t => [t.name, t.y])"))
    curve = pool.curves.query("species == 'H2' and temperature_K == 3000")
    assert plotted["H₂"] == curve["mean"].tolist()
    assert plotted["H₂, 90%"] == [*curve["high"], *curve["low"][::-1]]
    for name in "arrhenius", "ignition", "fuel-arrhenius":
        assert page.locator(f"#{name} .ytick").count() >= 3


@pytest.mark.long
def test_delay_that_outlasts_the_runs_is_a_lower_bound(tmp_path):
    histories = [make_dissociation_history([100 + run], duration=20_000) for run in range(2)]
    write_run_report(tmp_path / "r.html", RunAnalysis(histories, ReferenceMechanism("h2o2.yaml")))
    assert "<td>&gt; 20 ps</td>" in (tmp_path / "r.html").read_text()


@pytest.mark.long
def test_replica_report_loads_the_shared_library_or_says_that_it_is_missing(open_page, tmp_path):
    directory = firedamp.burn("4 H2", time="2fs", replicas=1, out=tmp_path / "ensemble").folder
    directory = directory.rename(tmp_path / "renamed")
    (library,) = directory.glob("plotly-*.js")
    page = open_page(directory / "replicas" / "3000K-1" / "report.html", library)
    assert page.locator("#main-species .trace").count() > 0
    assert not page.is_visible("#missing-library")
    library.unlink()
    page.reload()
    assert page.is_visible("#missing-library") and page.is_visible("#species")


def test_file_name_is_escaped(open_page, tmp_path):
    name = "<img src=x onerror=document.title=1>{{7*7}}.xyz"
    ase.io.write(tmp_path / name, ase.build.molecule("H2O"), format="extxyz")
    page = open_page(firedamp.burn(start=tmp_path / name, time="1fs", out=tmp_path / "run").report)
    assert page.inner_text("h1") == f"{name} in a vacuum"
    page = open_page(firedamp.analyze(tmp_path / name, out=tmp_path / "analysis").report)
    assert page.inner_text("h1") == name
    assert page.locator("img").count() == 0


def test_accuracy_report_gives_the_correlation(open_page, tmp_path):
    tested = firedamp.test(ROOT / "data" / "test.extxyz.xz", out=tmp_path / "errors.html")
    page = open_page(tested.report)
    assert f"r = {tested.errors.force.correlation:.5f}" in page.inner_text("#force-parity")
    assert f"{tested.errors.by_element['O'].mae:.4f}" in page.inner_text("#by-element")
    assert page.locator(".by-formula tr").count() == len(tested.errors.by_formula) + 1


def test_ensemble_links_to_its_replicas(tmp_path):
    report = firedamp.burn("4 H2", time="2fs", replicas=2, out=tmp_path).report
    links = re.findall(r'href="(replicas/[^"]*)"', report.read_text())
    assert len(links) == 2 and all((tmp_path / link).is_file() for link in links)
