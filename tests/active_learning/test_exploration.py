"""Exploration by MD and by searches, and the selection of its candidates."""

import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule

from firedamp.active_learning.candidate_selection import filter_by_category, select_by_deviation
from firedamp.active_learning.context import compute_mean_errors
from firedamp.active_learning.exploration import (
    CandidateLimits,
    rotate_members,
    run_exploration,
    search_holes,
)
from firedamp.active_learning.reaction_path_sampling import search_reaction_paths
from firedamp.analysis.bond_history import DEVIATION_THRESHOLD
from firedamp.dataset.close_contacts import compute_min_distance_ratio
from firedamp.dataset.diversity import SpectrumSet
from firedamp.dataset.labels import Label
from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.potential.committee import Committee
from firedamp.potential.model import Model
from firedamp.simulation.model_checks import check_model_deviation
from support.campaigns import add_hole
from support.common import make_box

MD_CONFIG = MDConfig(temperature=4000, timestep_fs=0.4, thermostat="bussi", coupling_fs=100, seed=1)


def add_scaled_member(model, **changes):
    (first,) = model.members[:1]
    return Model(model.card, (first, first | {k: first[k] * v for k, v in changes.items()}))


def test_exploration_extracts_clusters_within_deviation_window(shipped_model):
    start, limits = (
        make_box("6 CH4 + 12 O2"),
        CandidateLimits(
            min_deviation=0.1, max_deviation=0.3, cutoff=3, max_atoms=8, max_candidates=1000
        ),
    )
    result = run_exploration(
        add_scaled_member(shipped_model, readout=1.2), start, MD_CONFIG, 400, 20, limits
    )
    committee = Committee(add_scaled_member(shipped_model, readout=1.2), start)
    deviations = np.concatenate(
        [committee.compute_deviation(frame.positions) for frame in result.frames]
    )
    assert result.deviation_counts.sum() == len(deviations) == 20 * len(start)
    assert result.high_deviation_count == (deviations > 0.1).sum() and deviations.max() > 0.3
    assert all(0.1 <= c.info["deviation"] <= 0.3 and len(c) <= 8 for c in result.clusters)
    assert len(result.clusters) > 20 and not result.failures
    assert not run_exploration(
        add_scaled_member(shipped_model), start, MD_CONFIG, 100, 20, limits
    ).clusters


def test_nan_member_counts_as_maximum_deviation(shipped_model):
    model = add_scaled_member(shipped_model, readout=np.nan)
    result = run_exploration(
        model, make_box("3 H2 + 3 O2"), MD_CONFIG, 100, 20, CandidateLimits(0.1, 1, 3, 8, 1000)
    )
    assert (
        len(result.frames) == 5
        and result.deviation_counts[-1] == result.high_deviation_count == 5 * 12
    )


def add_nan_member(model):
    """The second member gives NaN if two oxygen atoms are within the cut-off."""
    elements, first = model.card.elements, model.members[0]
    table = first["table"].copy()
    table[elements.index("O") * (len(elements) + 1)] = np.nan
    return Model(model.card, (first, first | {"table": table}))


@pytest.mark.parametrize("first_member", [0, 1])
def test_searches_drop_only_clusters_with_nan(shipped_model, first_member):
    model, sources = (
        rotate_members(add_nan_member(shipped_model), first_member),
        [molecule("H2"), molecule("O2")],
    )
    for result in (
        search_holes(model, sources, 12, 0),
        search_reaction_paths(model, sources, 40, 4, 0),
    ):
        assert result.clusters
        for cluster in result.clusters:
            assert cluster.symbols.count("O") < 2 and cluster.info["deviation"] == 0


def test_md_continues_when_other_member_gives_nan(shipped_model):
    run = CpuEngine(add_nan_member(shipped_model), make_box("3 H2 + 3 O2"), MD_CONFIG)
    ((_, deviation, high_deviation_count),), _ = check_model_deviation(run)
    assert DEVIATION_THRESHOLD < deviation < np.inf and high_deviation_count == 12
    run.run_steps(10)
    assert np.isfinite(run.forces).all()


def test_mean_errors_skip_and_count_nan_frames(shipped_model):
    labels = [Label(molecule(name), 0.0, np.zeros((2, 3)), "none") for name in ("H2", "O2")]
    model = rotate_members(add_nan_member(shipped_model), 1)
    finite_only, mixed = compute_mean_errors(model, labels[:1]), compute_mean_errors(model, labels)
    assert (finite_only.frames, finite_only.nonfinite) == (1, 0)
    assert mixed == finite_only.model_copy(update={"nonfinite": 1})
    assert compute_mean_errors(model, labels[1:]) is None


def test_instability_yields_preceding_clusters(shipped_model):
    result = run_exploration(
        add_hole(shipped_model),
        make_box("8 H2 + 4 O2"),
        MD_CONFIG,
        2000,
        20,
        CandidateLimits(1, 2, 3, 8, 1000),
    )
    assert result.failures and "unphysical" in result.failures[0]
    assert (
        min(map(compute_min_distance_ratio, filter_by_category(result.clusters, "failure"))) < 0.7
    )


def test_hole_search_ranks_by_deviation(shipped_model):
    def get_deviations(model):
        result = search_holes(model, [molecule("CH3OH")], start_count=10, seed=0)
        return [cluster.info["deviation"] for cluster in result.clusters]

    assert max(get_deviations(add_scaled_member(shipped_model))) == 0
    assert min(get_deviations(add_scaled_member(shipped_model, readout=0.8))) > 0.05


def test_threshold_falls_only_until_candidates_suffice():
    candidates = [
        Atoms("HO", [[0, 0, 0], [0, 0, 1 + size]], info={"kind": "doubt", "deviation": size})
        for size in np.linspace(0.205, 0.595, 40)
    ]
    for count, min_threshold, expected in (
        (3, 0.2, 0.5),
        (6, 0.2, 0.4),
        (30, 0.2, 0.2),
        (30, 0.5, 0.5),
    ):
        selected, threshold = select_by_deviation(
            candidates, count, 0.5, min_threshold, SpectrumSet(), np.random.default_rng(0)
        )
        assert (
            threshold == expected
            and min(cluster.info["deviation"] for cluster in selected) > threshold
        )
        assert len(selected) == (10 if min_threshold == count / 60 else count)
    assert (
        select_by_deviation(candidates, 30, 0.5, 1e-4, SpectrumSet(), np.random.default_rng(0))[1]
        == 1e-4
    )
