"""The rate constants of a published mechanism, at the conditions of the runs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import cantera as ct
import numpy as np
from ase.data import atomic_numbers

from firedamp.analysis.events import Reaction
from firedamp.analysis.exposure import Exposure
from firedamp.chemistry.species import Species, get_species_by_name
from firedamp.kinetics.bundled_references import TITLES
from firedamp.kinetics.reference_files import load_reference, read_adjacency_lists
from firedamp.kinetics.species_matching import SpeciesIndex

KMOL_PER_M3 = 1e3  # in one mol/cm³
_INERT_SPECIES = "N2", "Ar", "He"
_MAX_LISTED = 6  # candidates of one species in a note
_TRACE_FRACTION = 1e-10  # the mole fraction of an absent species, so that its reactions have a rate


class ReferenceMechanism:
    """A published mechanism, loaded from `source` by `load_reference`.

    Attributes:
        name: Its file name.
        title: Its usual name if it comes with Cantera, and otherwise `name`.
        species_index: Its species, by structure.

    The other attributes are those of `LoadedReference`.
    """

    def __init__(self, source: Path | str) -> None:
        self.name = Path(source).name
        self.gas, self.rejected_equations, self.notes, self.source_paths = load_reference(source)
        self.title = self.name if Path(source).is_file() else TITLES.get(str(source), self.name)
        self.species_index = SpeciesIndex(self.gas.species(), read_adjacency_lists(source))


class ReferenceComparison:
    """The reactions of `reference` among `species`. Implements `rates.ReferenceRates`.

    Attributes:
        names: Firedamp's name for each matched species of the reference.
        candidates: For each unmatched species, the reference's species that it could be.
        notes: Warnings for the summary.
    """

    def __init__(self, reference: ReferenceMechanism, species: Mapping[str, Species]) -> None:
        self._gas = gas = reference.gas
        self._species = list(species)
        self._states = {
            name: [gas.species_index(state.name) for state in states]
            for name in species
            if (states := reference.species_index.find_states(species[name]))
        }
        self.names = {gas.species_name(k): n for n, states in self._states.items() for k in states}
        self.candidates = {
            name: candidates
            for name in species
            if (candidates := reference.species_index.find_candidates(species[name]))
        }
        self.notes = reference.notes + _describe_candidates(self.candidates, reference.name)
        self._inert_substitute: str | None = None
        for name in _INERT_SPECIES:
            if states := reference.species_index.find_states(get_species_by_name()[name]):
                self._inert_substitute = name
                self._states.setdefault(name, [gas.species_index(s.name) for s in states])
                break
        # An entry's index in the forward rates, or in the reverse rates that follow them.
        self._entries: dict[Reaction, list[int]] = defaultdict(list)
        self._known_reactions = set()
        for index, entry in enumerate(gas.reactions()):
            for reaction in self._translate_entry(entry):
                self._known_reactions |= {reaction, reaction.reverse}
                self._entries[reaction].append(index)
                if entry.reversible:
                    self._entries[reaction.reverse].append(index + gas.n_reactions)
        for equation in reference.rejected_equations:
            if rejected := self._translate(*_parse_equation(equation)):
                for direction in rejected, rejected.reverse:
                    self._known_reactions.add(direction)
                    self._entries.pop(direction, None)  # the other entries are only a part of k

    def _translate_entry(self, entry: ct.Reaction) -> Iterator[Reaction]:
        """Yield the reactions, in our names, to whose rate `entry` contributes.

        Cantera takes a species on both sides for a third body, and removes it from both.
        """
        sides = [Counter(entry.reactants), Counter(entry.products)]
        if not all(name in self.names for side in sides for name in side):
            return
        forms = [sides]
        third_body = entry.third_body
        if third_body and third_body.mass_action and third_body.name != "M":
            as_written = [side + Counter([third_body.name]) for side in sides]
            forms = [sides, as_written] if self._has_inert_collider(entry) else [as_written]
        yield from filter(None, (self._translate(*form) for form in forms))

    def _has_inert_collider(self, entry: ct.Reaction) -> bool:
        """Return whether the third body only carries energy.

        A radical does so only in a bond fission or its reverse. In CH3CHO + CH3 => CH4 + CO + CH3
        it abstracts an atom, and another radical of its kind is released.
        """
        if not self._is_radical(entry.third_body.name):
            return True
        parent, fragments = sorted([entry.reactants, entry.products], key=lambda s: sum(s.values()))
        is_fission = (sum(parent.values()), sum(fragments.values())) == (1, 2)
        return is_fission and any(map(self._is_radical, fragments))

    def _is_radical(self, name: str) -> bool:
        composition = self._gas.species(name).composition
        electron_count = sum(atomic_numbers.get(e, 1) * n for e, n in composition.items())
        return electron_count % 2 == 1 or composition == {"O": 1}

    def _translate(self, *sides: Mapping[str, float]) -> Reaction | None:
        if not all(n in self.names and c % 1 == 0 for side in sides for n, c in side.items()):
            return None
        names = ([self.names[n] for n in side for _ in range(int(side[n]))] for side in sides)
        return _sort_reaction(Reaction(*map(tuple, names)))

    def get_entries(self, reaction: Reaction) -> list[ct.Reaction]:
        """Return the reference's entries that give `reaction` a rate, in either direction."""
        indices = {
            index % self._gas.n_reactions
            for index in self._entries.get(_sort_reaction(reaction), ())
        }
        return [self._gas.reaction(index) for index in sorted(indices)]

    def get_reactions(self) -> list[Reaction]:
        """Return every reaction among the run's species for which the reference has a rate."""
        return list(self._entries)

    def has_reaction(self, reaction: Reaction) -> bool:
        """Return whether the reference has `reaction` in either direction."""
        return _sort_reaction(reaction) in self._known_reactions

    def is_extrapolated(self, reaction: Reaction, temperature: float) -> bool:
        """Return whether `temperature` (K) is outside the thermochemistry of one of its species."""
        states = [k for name in reaction.reactants + reaction.products for k in self._states[name]]
        fits = [self._gas.species(k).thermo for k in states]
        return not all(fit.min_temp <= temperature <= fit.max_temp for fit in fits)

    def compute_rate_constants(
        self, reactions: list[Reaction], exposure: Exposure
    ) -> dict[Reaction, np.ndarray]:
        """Return k [slice], in cm, mol and s, of those `reactions` that have a reference rate.

        Fall-off and third bodies are evaluated for the mixture in each slice of `exposure`.
        """
        concentrations = {name: exposure.compute_concentration(name) for name in self._species}
        return self.compute_mixture_rate_constants(reactions, exposure.temperature, concentrations)

    def compute_mixture_rate_constants(
        self,
        reactions: list[Reaction],
        temperatures: np.ndarray,
        concentrations: Mapping[str, np.ndarray],
    ) -> dict[Reaction, np.ndarray]:
        """Return k [state], in cm, mol and s, of those `reactions` that have a reference rate.

        Args:
            reactions: Without third bodies.
            temperatures: [state] in K.
            concentrations: [state] in mol/cm³, by species name. Other species are absent.
        """
        rated = [reaction for reaction in reactions if _sort_reaction(reaction) in self._entries]
        if not rated:
            return {}
        total = sum(concentrations.values())
        mixture = {
            name: concentrations.get(name, np.zeros(1)) + _TRACE_FRACTION * total
            for name in self._states
        }
        # Species that the reference lacks still collide. An inert one, or else all, replace them.
        if self._inert_substitute is not None:
            mixture[self._inert_substitute] += np.maximum(total - sum(mixture.values()), 0)
        mixture = {name: c * total / sum(mixture.values()) for name, c in mixture.items()}
        progress = np.transpose(
            [
                self._compute_rates_of_progress(
                    temperature, {name: c[k] for name, c in mixture.items()}
                )
                for k, temperature in enumerate(temperatures)
            ]
        )
        return {
            reaction: progress[self._entries[_sort_reaction(reaction)]].sum(axis=0)
            / np.prod([mixture[name] for name in reaction.reactants], axis=0)
            for reaction in rated
        }

    def _compute_rates_of_progress(
        self, temperature: float, mixture: Mapping[str, float]
    ) -> np.ndarray:
        gas, concentrations = self._gas, np.zeros(self._gas.n_species)
        gas.TP = temperature, ct.one_atm
        gibbs = gas.standard_gibbs_RT
        for name, states in self._states.items():
            populations = np.exp(gibbs[states].min() - gibbs[states])
            concentrations[states] = mixture[name] * populations / populations.sum()
        gas.concentrations = concentrations * KMOL_PER_M3
        return np.append(gas.forward_rates_of_progress, gas.reverse_rates_of_progress) / KMOL_PER_M3


def _sort_reaction(reaction: Reaction) -> Reaction:
    return Reaction(tuple(sorted(reaction.reactants)), tuple(sorted(reaction.products)))


def _parse_equation(equation: str) -> list[dict[str, float]]:
    """Return the reactants and the products of a Cantera equation, without M."""
    left, _, right = re.sub(
        r"\s<?=>?\s", "\n", re.sub(r"\(\+.*?\)(?=\s|$)", "", equation)
    ).partition("\n")
    sides: list[dict[str, float]] = [defaultdict(float), defaultdict(float)]
    for side, text in zip(sides, (left, right), strict=True):
        for count, name in re.findall(r"(?:(\d+\.?\d*)\s+)?(\S+)", text):
            if name not in {"+", "M"}:
                side[name] += float(count or 1)
    return sides


def _describe_candidates(candidates: Mapping[str, list[str]], reference_name: str) -> list[str]:
    if not candidates:
        return []
    listing = "; ".join(
        f"{name} ({' or '.join(names[:_MAX_LISTED])}{' or others' * (len(names) > _MAX_LISTED)})"
        for name, names in candidates.items()
    )
    return [
        f"{reference_name} has species of the same formula as these, but does not show which "
        f"isomers they are, so their reactions count as new and have no k_reference: {listing}. "
        "Add a `smiles` field to each candidate to match it."
    ]
