"""The growing reaction network: the core that is simulated, and the edge of its candidates."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement

import cantera as ct

from firedamp.chemistry.species import Species
from firedamp.kinetics.defaults import Level
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.refinement.assembly import AssembledMechanism, MechanismAssembler
from firedamp.kinetics.refinement.base_mechanism import find_base_species, partition_steps
from firedamp.kinetics.refinement.steps import RefinedReaction, UndirectedKey, sort_molecules
from firedamp.kinetics.thermochemistry import ESTIMATE, get_thermochemistry
from firedamp.mechanism_generation.enumeration import (
    Candidate,
    ReactionFamily,
    SpeciesLimits,
    enumerate_candidates,
)
from firedamp.mechanism_generation.screening import FluxScreen
from firedamp.mechanism_generation.screening_rates import estimate_reaction

# J/kmol. Until its enthalpy is computed, a species counts as more stable by additivity's error.
_ADDITIVITY_MARGIN = 4e7


@dataclass(frozen=True)
class CoreMechanism:
    """The core as a Cantera phase.

    Attributes:
        assembled: The phase, its names, and the entries of the refined steps.
        reaction_indices: The index in the phase of each step that has a computed or estimated rate.
    """

    assembled: AssembledMechanism
    reaction_indices: dict[UndirectedKey, int]


class ReactionNetwork:
    """The species and steps of a mechanism, and the candidates that it has not admitted.

    Args:
        assembler: The source of species entries and of fitted rates.
        limits: Which species candidates may form.
        base: The mechanism that `assembler` extends, if any.

    Attributes:
        species: The core species, in the order of their admission.
        steps: The core steps, with those that `base` has and those that rate theory rejected.
        refined: The outcome of rate theory for some of `steps`. The others have an estimate.
        attempted_levels: The highest level at which rate theory was tried, for each such step.
        ambiguities: Sentences about species that `base` may or may not have.
    """

    def __init__(
        self, assembler: MechanismAssembler, limits: SpeciesLimits, base: ReferenceMechanism | None
    ) -> None:
        self._assembler, self._limits, self._base = assembler, limits, base
        self.species: list[Species] = []
        self.steps: dict[UndirectedKey, Candidate] = {}
        self.refined: dict[UndirectedKey, RefinedReaction] = {}
        self.attempted_levels: dict[UndirectedKey, Level] = {}
        self.ambiguities: set[str] = set()
        self._edge: dict[UndirectedKey, Candidate] = {}
        self._entries: dict[Species, ct.Species] = {}  # with final thermochemistry
        self._unbound_names: set[str] = set()
        self._enumerated: set[tuple[Species, ...]] = set()
        self._base_keys: set[UndirectedKey] = set()
        self._estimates: dict[UndirectedKey, tuple[int, ct.Reaction]] = {}

    def is_reactive(self, species: Species) -> bool:
        """Return whether `species` may take part in steps, which an inert bath gas does not."""
        return self._limits.admits(species)

    def is_characterized(self, species: Species) -> bool:
        """Return whether `species` has its final thermochemistry."""
        return species in self._entries

    def characterize_species(self, species: Species) -> None:
        """Give `species` its final thermochemistry. Raises `FiredampError` if it has none."""
        self._entries[species] = self._assembler.get_species_entry(species)

    def reject_species(self, names: Iterable[str]) -> None:
        """Drop every present and future candidate with one of these unbound species."""
        self._unbound_names.update(names)
        self._edge = {k: c for k, c in self._edge.items() if self._has_bound_species(c)}

    def admit_species(self, molecules: Iterable[Species]) -> None:
        """Add to the core those of `molecules` that it lacks."""
        for species in molecules:
            if species not in self.species:
                self.characterize_species(species)
                self.species.append(species)

    def admit_step(self, candidate: Candidate) -> None:
        """Move `candidate` and its species to the core."""
        step = candidate.step
        self._edge.pop(step.key, None)
        self.admit_species(step.species.values())
        self.steps[step.key] = candidate
        if step.is_spin_forbidden and step.key not in self._base_keys:
            self.refined[step.key] = RefinedReaction(step, None, "It is spin-forbidden.", True)

    def record_outcome(self, refined: RefinedReaction, level: Level) -> None:
        """Store the result of rate theory at `level`. A failure keeps a lower level's rate."""
        key = refined.step.key
        self.attempted_levels[key] = level
        if refined.rate or key not in self.refined:
            self.refined[key] = refined

    def dismiss_steps(self, keys: Collection[UndirectedKey], retained: Iterable[Species]) -> None:
        """Move estimated steps to the edge, with the species that only they had.

        The species `retained` stay in any case.
        """
        self._edge |= {key: self.steps.pop(key) for key in list(self.steps) if key in keys}
        used = {s for candidate in self.steps.values() for s in candidate.step.species.values()}
        used.update(retained)
        self.species = [species for species in self.species if species in used]

    def add_candidates(self, candidates: Iterable[Candidate]) -> None:
        """Add to the edge those `candidates` that are new, and within the limits."""
        new: dict[UndirectedKey, Candidate] = {}
        for candidate in filter(self._has_bound_species, candidates):
            key, molecules = candidate.step.key, candidate.step.species.values()
            if key not in self.steps and all(map(self.is_reactive, molecules)):
                previous = new.get(key) or self._edge.get(key)
                if previous is None or _rank_evidence(candidate) > _rank_evidence(previous):
                    new[key] = candidate
                    self._estimates.pop(key, None)
        if self._base and new:
            partition = partition_steps(self._base, [c.step for c in new.values()])
            self._base_keys.update(step.key for step in partition.known)
            self.ambiguities.update(omitted.cause for omitted in partition.ambiguous)
            new = {step.key: new[step.key] for step in partition.missing + partition.known}
        self._edge |= new

    def list_estimated_steps(self) -> list[Candidate]:
        """Return the core steps whose rate is a screening estimate."""
        excluded = self.refined.keys() | self._base_keys
        return [candidate for key, candidate in self.steps.items() if key not in excluded]

    def assemble_core(self, description: str = "") -> CoreMechanism:
        """Return the core as a phase with the header `description`."""
        estimated = self.list_estimated_steps()
        assembled = self._assembler.assemble_mechanism(
            self.refined.values(),
            extra_species=self.species,
            extra_reactions=[self._estimate_reaction(candidate) for candidate in estimated],
            description=description,
        )
        start = assembled.gas.n_reactions - len(estimated)
        indices = {c.step.key: index for index, c in enumerate(estimated, start)}
        for entry in assembled.entries:
            if entry.fit:
                indices[entry.refined.step.key] = entry.reaction_indices[0]
        return CoreMechanism(assembled, indices)

    def screen_edge(
        self, core: CoreMechanism, screen: FluxScreen, tolerance: float
    ) -> list[tuple[Candidate, float]]:
        """Return the candidates whose importance exceeds `tolerance`, the most important first."""
        self._enumerate_steps(core.assembled.names, screen.bound_pair_importance(), tolerance)
        core_species = set(self.species)
        candidates = [c for c in self._edge.values() if _is_reachable(c, core_species)]
        entries = {entry.name: entry for entry in core.assembled.gas.species()}
        for candidate in candidates:
            entries |= {e.name: e for e in self._get_entries(candidate).values()}
        gas = ct.Solution(
            thermo="ideal-gas",
            kinetics="gas",
            species=list(entries.values()),
            reactions=list(map(self._estimate_reaction, candidates)),
        )
        scored = zip(candidates, screen.compute_importance(gas).tolist(), strict=True)
        return sorted((item for item in scored if item[1] > tolerance), key=lambda item: -item[1])

    def _enumerate_steps(
        self,
        names: Mapping[Species, str],
        pair_bounds: Mapping[tuple[str, str], float],
        tolerance: float,
    ) -> None:
        reactant_sets: list[Sequence[Species]] = [(species,) for species in self.species]
        for pair in combinations_with_replacement(self.species, 2):
            if pair_bounds[names[pair[0]], names[pair[1]]] > tolerance:
                reactant_sets.append(pair)
        new_sets = [r for r in map(sort_molecules, reactant_sets) if r not in self._enumerated]
        self._enumerated.update(new_sets)
        admissible = [r for r in new_sets if all(map(self.is_reactive, r))]
        self.add_candidates(c for r in admissible for c in enumerate_candidates(r, self._limits))

    def _has_bound_species(self, candidate: Candidate) -> bool:
        return self._unbound_names.isdisjoint(candidate.step.species)

    def _get_entries(self, candidate: Candidate) -> dict[Species, ct.Species]:
        def get_entry(species: Species) -> ct.Species:
            if (
                self._base
                and species not in self._entries
                and find_base_species(self._base, species)
            ):
                self.characterize_species(species)
            return self._entries.get(species) or _estimate_species_entry(species)

        return {species: get_entry(species) for species in candidate.step.species.values()}

    def _estimate_reaction(self, candidate: Candidate) -> ct.Reaction:
        """Cached until one more of its species is characterized."""
        key, entries = candidate.step.key, self._get_entries(candidate)
        characterized_count = sum(map(self.is_characterized, entries))
        if key not in self._estimates or self._estimates[key][0] != characterized_count:
            self._estimates[key] = characterized_count, estimate_reaction(candidate, entries)
        return self._estimates[key][1]


def _rank_evidence(candidate: Candidate) -> int:
    """Of two candidates for one step, that of the higher rank gives the better estimate."""
    ranks = {ReactionFamily.DYNAMICS: 0, ReactionFamily.COLLISION: 2}
    return ranks.get(candidate.family, 1) if candidate.step.is_hypothetical else 3


def _is_reachable(candidate: Candidate, core_species: set[Species]) -> bool:
    """A spin-forbidden step has no estimate that could justify a new species."""
    step = candidate.step
    sides = [core_species.issuperset(side) for side in (step.reactants, step.products)]
    return all(sides) or (any(sides) and not _is_spin_forbidden(candidate))


@cache
def _is_spin_forbidden(candidate: Candidate) -> bool:
    return candidate.step.is_spin_forbidden


@cache
def _estimate_species_entry(species: Species) -> ct.Species:
    source, thermo = get_thermochemistry(species, None)
    if source == ESTIMATE:
        shift = _ADDITIVITY_MARGIN / ct.gas_constant
        thermo = thermo | {"data": [[*row[:5], row[5] - shift, row[6]] for row in thermo["data"]]}
    entry = {"name": f"edge:{species.name}", "composition": dict(species.composition)}
    return ct.Species.from_dict(entry | {"thermo": thermo})
