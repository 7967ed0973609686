"""Assembles refined reactions into a reversible Cantera phase, alone or on a base mechanism."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Literal

import cantera as ct

from firedamp.chemistry.species import Species, get_species_by_name
from firedamp.kinetics.bundled_references import GRI
from firedamp.kinetics.mechanism import FORMAT_VERSION, shorten_name
from firedamp.kinetics.rate_theory.results import ReactionRate
from firedamp.kinetics.reference import ReferenceComparison, ReferenceMechanism
from firedamp.kinetics.reference_steps import ReferenceSteps
from firedamp.kinetics.refinement.base_mechanism import find_base_species
from firedamp.kinetics.refinement.estimates import estimate_rate
from firedamp.kinetics.refinement.levels import select_context
from firedamp.kinetics.refinement.rate_limits import BoundedFit, StepThermo, fit_within_limits
from firedamp.kinetics.refinement.steps import RefinedReaction, identify_molecules
from firedamp.kinetics.stationary_points.context import TheoryContext, resolve_species
from firedamp.utils.errors import FiredampError

BATH_GASES = "N2", "Ar"
_MAX_SILENT_FIT_ERROR = 1.3

type RateSource = Literal["computed", "estimate", "reference", "omitted"]


@dataclass(frozen=True, eq=False)
class StepEntry:
    """What a mechanism holds for one refined reaction.

    Attributes:
        refined: The step, and the outcome of its calculation.
        source: Where its rate comes from; "omitted" if the mechanism lacks the step.
        note: The same in words, as the mechanism's files give it.
        rate: The table that was fitted, for a computed or estimated rate.
        fit: Its rate expression.
        reaction_indices: Its reactions in the phase. A reference may have several.
    """

    refined: RefinedReaction
    source: RateSource
    note: str
    rate: ReactionRate | None = None
    fit: BoundedFit | None = None
    reaction_indices: range = range(0)


@dataclass(frozen=True)
class AssembledMechanism:
    """A Cantera phase, and the origin of what was put into it.

    Attributes:
        gas: The phase. It has a transport model if all its species have transport data.
        entries: One for each refined reaction, in their order.
        names: The phase's name for each species that was needed.
    """

    gas: ct.Solution
    entries: list[StepEntry]
    names: dict[Species, str]


class MechanismAssembler:
    """Builds mechanisms. It keeps its fits and species, so that a further call is cheap.

    Args:
        context: The source of thermochemistry and transport data.
        base: A mechanism to add to. Its species and reactions come first, and are unchanged.
        reference: The source of the rates of spin-forbidden steps; by default GRI-Mech 3.0.
    """

    def __init__(
        self,
        context: TheoryContext,
        *,
        base: ReferenceMechanism | None = None,
        reference: ReferenceMechanism | None = None,
    ) -> None:
        self._context, self._base, self._given_reference = context, base, reference
        self._base_names = set(base.gas.species_names) if base else set()
        self._species_entries: dict[Species, ct.Species] = {}
        self._step_entries: dict[RefinedReaction, StepEntry] = {}

    def get_species_entry(self, species: Species | str) -> ct.Species:
        """Return the base's entry for `species` (or a SMILES string), or else a new one.

        Raises:
            FiredampError: It has no evaluated thermochemistry, and none can be computed.
        """
        species = resolve_species(species)
        if species not in self._species_entries:
            entry = find_base_species(self._base, species) if self._base else None
            self._species_entries[species] = entry or self._create_species_entry(species)
        return self._species_entries[species]

    def assemble_mechanism(
        self,
        refined: Iterable[RefinedReaction],
        *,
        extra_species: Iterable[Species] = (),
        extra_reactions: Iterable[ct.Reaction] = (),
        description: str = "",
    ) -> AssembledMechanism:
        """Return the mechanism of `refined`, which has no step twice and none that the base has.

        Args:
            refined: A step that failed gets an estimate. A spin-forbidden one gets the reference's
                rate, or is omitted.
            extra_species: Further species to hold, besides N2 and Ar.
            extra_reactions: Reactions to append as they are, in the names of `get_species_entry`.
            description: The text of the phase's header.
        """
        entries = [self._get_step_entry(one) for one in refined]
        required = [*extra_species, *(get_species_by_name()[name] for name in BATH_GASES)]
        for entry in entries:
            required += entry.refined.step.species.values() if entry.source != "omitted" else ()
        names = {one: self.get_species_entry(one).name for one in required}
        species = self._base.gas.species() if self._base else []
        species += [self.get_species_entry(s) for s in names if names[s] not in self._base_names]
        reactions = self._base.gas.reactions() if self._base else []
        for index, entry in enumerate(entries):
            created = self._create_reactions(entry, names, species)
            indices = range(len(reactions), len(reactions) + len(created))
            entries[index] = replace(entry, reaction_indices=indices)
            reactions += created
        gas = _create_phase(species, [*reactions, *extra_reactions])
        gas.name = (self._base and self._base.gas.name) or gas.name
        gas.update_user_header({"description": description, "format_version": FORMAT_VERSION})
        return AssembledMechanism(gas, entries, names)

    @cached_property
    def _reference(self) -> ReferenceMechanism:
        return self._given_reference or ReferenceMechanism(GRI)

    def _create_species_entry(self, species: Species) -> ct.Species:
        name = shorten_name(species.name)
        taken_names = {taken.upper() for taken in self._base_names}  # CHEMKIN ignores the case
        variants = (name if number == 1 else f"{name[:14]}_{number}" for number in count(1))
        thermo = select_context(self._context, [species]).get_thermo(species, use_evaluated=True)
        source = thermo.source
        if not thermo.is_evaluated:
            source += f", with an error of about {thermo.uncertainty:.0f} kJ/mol"
        entry = {
            "name": next(variant for variant in variants if variant.upper() not in taken_names),
            "composition": dict(species.composition),
            "thermo": thermo.entry | {"note": source},
            "transport": self._context.get_transport(species).entry,
            "smiles": species.smiles,
        }
        if entry["name"] != species.name:
            entry["note"] = species.name
        return ct.Species.from_dict(entry)

    def _get_thermo(self, *sides: Sequence[Species]) -> StepThermo:
        return StepThermo(*([self._get_complete_entry(one) for one in side] for side in sides))

    def _get_complete_entry(self, species: Species) -> ct.Species:
        """A base may lack the transport data from which the collision limit follows."""
        entry = self.get_species_entry(species)
        if entry.transport is not None:
            return entry
        transport = self._context.get_transport(species).entry
        return ct.Species.from_dict(dict(entry.input_data) | {"transport": transport})

    def _get_step_entry(self, refined: RefinedReaction) -> StepEntry:
        if refined not in self._step_entries:
            try:
                self._step_entries[refined] = self._create_step_entry(refined)
            except FiredampError as error:
                self._step_entries[refined] = StepEntry(refined, "omitted", str(error))
        return self._step_entries[refined]

    def _create_step_entry(self, refined: RefinedReaction) -> StepEntry:
        step, rate = refined.step, refined.rate
        if refined.is_spin_forbidden or (rate is None and step.is_spin_forbidden):
            name = self._reference.name
            if self._copy_reference_entries(refined, step.species):
                return StepEntry(refined, "reference", f"From {name}, since it is spin-forbidden.")
            cause = f"It is spin-forbidden, and {name} has no reversible rate for it."
            return StepEntry(refined, "omitted", cause)
        if rate is None and step.is_hypothetical:
            return StepEntry(refined, "omitted", refined.failure)
        if rate is None:
            thermo = self._get_thermo(step.reactants, step.products)
            rate = estimate_rate(step, thermo, has_no_path=refined.has_no_path)
            remarks = [f"ESTIMATE by reaction class. {refined.failure}"]
        else:
            remarks = [
                f"Computed by {rate.method} at level {refined.level}, within a factor of "
                f"{rate.uncertainty_factor:.2g}.",
                *rate.warnings,
            ]
        sides = map(identify_molecules, (rate.reactants, rate.products))
        fit = fit_within_limits(rate, self._get_thermo(*sides))
        if fit.is_capped:
            remarks.append("Lowered to the collision limit.")
        elif fit.error_factor > _MAX_SILENT_FIT_ERROR:
            remarks.append(f"The fit is off by up to a factor of {fit.error_factor:.2g}.")
        source: RateSource = "computed" if refined.rate else "estimate"
        return StepEntry(refined, source, " ".join(remarks), rate, fit)

    def _create_reactions(
        self, entry: StepEntry, names: Mapping[Species, str], species: list[ct.Species]
    ) -> list[ct.Reaction]:
        if entry.source == "reference":
            copies = self._copy_reference_entries(
                entry.refined, {one.name: one for one in names}, names
            )
            phase = _create_phase(species, [], has_transport=False)
            extra_keys = {"note": entry.note, "duplicate": len(copies) > 1}
            return [ct.Reaction.from_dict(copy | extra_keys, phase) for copy in copies]
        if not (entry.rate and entry.fit):
            return []
        has_third_body, third_body = isinstance(entry.fit.rate, ct.FalloffRate), None
        if has_third_body:
            efficiencies = self._name_efficiencies(entry.rate.efficiencies, names)
            third_body = ct.ThirdBody(efficiencies=efficiencies)
        equation = " <=> ".join(
            " + ".join(names[one] for one in identify_molecules(side)) + " (+M)" * has_third_body
            for side in (entry.rate.reactants, entry.rate.products)
        )
        reaction = ct.Reaction(equation=equation, rate=entry.fit.rate, third_body=third_body)
        reaction.update_user_data({"note": entry.note})
        return [reaction]

    def _name_efficiencies(
        self, efficiencies: Mapping[str, float], names: Mapping[Species, str]
    ) -> dict[str, float]:
        """Return the efficiencies of those colliders that the mechanism has, by its names."""
        named = {}
        for smiles, efficiency in efficiencies.items():
            collider = resolve_species(smiles)
            base_entry = find_base_species(self._base, collider) if self._base else None
            if name := base_entry.name if base_entry else names.get(collider):
                named[name] = float(f"{efficiency:.3g}")
        return named

    def _copy_reference_entries(
        self,
        refined: RefinedReaction,
        species: Mapping[str, Species],
        names: Mapping[Species, str] | None = None,
    ) -> list[dict]:
        comparison = ReferenceComparison(self._reference, species)
        new_names = {one.name: name for one, name in (names or {}).items()}
        steps = ReferenceSteps(self._reference, comparison, species, new_names)
        return steps.copy_entries(refined.step.reaction, excluded_colliders=())


def _create_phase(
    species: list[ct.Species], reactions: list[ct.Reaction], *, has_transport: bool = True
) -> ct.Solution:
    has_transport = has_transport and all(one.transport is not None for one in species)
    with warnings.catch_warnings(action="ignore"):  # of a base's discontinuous polynomials
        return ct.Solution(
            name="gas",
            thermo="ideal-gas",
            kinetics="gas",
            species=species,
            reactions=reactions,
            transport_model="mixture-averaged" if has_transport else None,
        )
