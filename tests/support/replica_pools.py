"""Pooled runs of H2 dissociation with a known Arrhenius rate."""

import numpy as np

from firedamp.analysis.statistics import GAS_CONSTANT
from firedamp.api.results import Results
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report.results import write_analysis
from support.histories import make_history
from support.synthetic import simulate_gillespie

A, EA, MOLECULE_COUNT = 2e14, 40.0, 40


TEMPERATURES = 2500, 3000, 3500, 4000


def compute_true_rate(temperature):
    return A * np.exp(-EA / GAS_CONSTANT / temperature)


def make_dissociation_history(time_indices, molecules=MOLECULE_COUNT, **conditions):
    changes = [[time_index, 2 * m, 2 * m + 1, 0] for m, time_index in enumerate(time_indices)]
    return make_history(["H2"] * molecules, changes, **conditions)


def publish_analysis(directory, analysis):
    write_analysis(directory, analysis)
    return Results(directory, analysis)


def publish_known_pool(directory):
    rng, histories = np.random.default_rng(0), []
    for temperature in np.repeat(TEMPERATURES, 6):
        events = simulate_gillespie(
            {"H2": MOLECULE_COUNT}, {"H2 => H + H": compute_true_rate(temperature)}, 1, 8000, rng
        )
        time_indices = [np.ceil(time) for time, _ in events]
        histories.append(
            make_dissociation_history(time_indices, temperature=float(temperature), duration=8000)
        )
    return publish_analysis(directory, RunAnalysis(histories, ReferenceMechanism("gri30.yaml")))
