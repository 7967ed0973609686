"""Skeletal reduction by DRGEP (Pepiot-Desjardins and Pitsch, Combust. Flame 154, 67, 2008)."""

import math
import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

import cantera as ct
import numpy as np
from scipy.sparse.csgraph import dijkstra

from firedamp.kinetics.reactors.ignition import IgnitionHistory, compute_ignition_delays

_SAMPLE_COUNT = 20  # states of each history
_MAX_FAILED_REMOVALS = 4  # consecutive ones, after which single species are no longer tried
_MIN_PRODUCT_FRACTION = 1e-3  # a species above this final mole fraction sets the flame temperature


class Reduction(NamedTuple):
    """The result of `reduce_mechanism`.

    Attributes:
        species_names: The retained species, in the mechanism's order.
        max_error: The largest relative change of an ignition delay.
    """

    species_names: list[str]
    max_error: float


def reduce_mechanism(
    gas: ct.Solution,
    histories: Sequence[IgnitionHistory],
    tolerance: float,
    retained: Collection[str] = (),
    deadline: float = math.inf,
) -> Reduction:
    """Remove species while every delay of `histories` stays within a relative `tolerance`.

    Args:
        gas: The full mechanism.
        histories: Its reactors. Their initial species and main products are the targets.
        tolerance: Such as 0.1 for 10%.
        retained: Other species to keep, such as bath gases.
        deadline: By `time.monotonic`. The smallest mechanism verified until then is returned.
    """
    ignited = [history for history in histories if np.isfinite(history.delay)]
    result = Reduction(gas.species_names, 0.0)
    if not ignited:
        return result
    is_target = np.any(
        [(h.amounts[0] > 0) | (h.mole_fractions[-1] > _MIN_PRODUCT_FRACTION) for h in ignited],
        axis=0,
    )
    importance = compute_species_importance(gas, ignited, np.flatnonzero(is_target))
    removable = [
        gas.species_name(index)
        for index in np.argsort(importance, kind="stable")
        if not is_target[index] and gas.species_name(index) not in retained
    ]

    def try_removal(removed: Collection[str]) -> bool:
        nonlocal result
        names = [name for name in gas.species_names if name not in removed]
        reduced, max_error = extract_submechanism(gas, names), 0.0
        for index, history in enumerate(ignited):
            if time.monotonic() > deadline:
                return False
            error = abs(
                compute_ignition_delays(reduced, [history.condition])[0] / history.delay - 1
            )
            if not error <= tolerance:
                ignited.insert(0, ignited.pop(index))  # it will likely fail the next trial too
                return False
            max_error = max(max_error, float(error))
        result = Reduction(names, max_error)
        return True

    low, high = 0, len(removable)
    while low < high:  # bisect for the number of unimportant species that can go together
        middle = (low + high + 1) // 2
        low, high = (middle, high) if try_removal(removable[:middle]) else (low, middle - 1)
    removed, failure_count = removable[:low], 0
    for name in removable[low + 1 :]:
        if failure_count == _MAX_FAILED_REMOVALS:
            break
        is_removed = try_removal([*removed, name])
        removed += [name] * is_removed
        failure_count = 0 if is_removed else failure_count + 1
    return result


def compute_species_importance(
    gas: ct.Solution, histories: Sequence[IgnitionHistory], target_indices: np.ndarray
) -> np.ndarray:
    """Return DRGEP's overall interaction coefficient [species], from 0 to 1 for a target."""
    stoichiometry = gas.product_stoich_coeffs - gas.reactant_stoich_coeffs
    participates = (gas.product_stoich_coeffs + gas.reactant_stoich_coeffs > 0).astype(float)
    importance = np.zeros(gas.n_species)
    for history in histories:
        by_step = np.linspace(0, len(history.times) - 1, _SAMPLE_COUNT + 1)[1:].astype(int)
        for _ in history.iterate_states(gas, by_step):
            rates = stoichiometry * gas.net_rates_of_progress
            turnover = np.maximum(rates.clip(min=0).sum(axis=1), (-rates).clip(min=0).sum(axis=1))
            with np.errstate(divide="ignore", invalid="ignore"):
                costs = -np.log(abs(rates @ participates.T) / turnover[:, None])
            # For SciPy, zero and infinity both mean no edge.
            costs = np.where(np.isnan(costs), np.inf, costs.clip(min=1e-12))
            distances = dijkstra(costs, indices=target_indices, min_only=True)
            importance = np.maximum(importance, np.exp(-distances))
    return importance


def extract_submechanism(gas: ct.Solution, species_names: Sequence[str]) -> ct.Solution:
    """Return the mechanism of `species_names` and the reactions among them, without transport."""
    names = set(species_names)
    species = [gas.species(name) for name in species_names]
    reduced = ct.Solution(thermo="ideal-gas", kinetics="gas", species=species, name=gas.name)
    for reaction in gas.reactions():
        collider = reaction.third_body_name or "M"
        if names | {"M"} >= {*reaction.reactants, *reaction.products, collider}:
            if collider == "M" and reaction.third_body:
                data = dict(reaction.input_data)
                efficiencies = data.get("efficiencies", {})
                data["efficiencies"] = {n: e for n, e in efficiencies.items() if n in names}
                reaction = ct.Reaction.from_dict(data, reduced)
            reduced.add_reaction(reaction)
    return reduced
