"""The lineage of a molecule: the events that assembled its skeleton."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from firedamp.analysis.bond_history import History
from firedamp.analysis.events import Event, Molecule
from firedamp.chemistry.species_parser import find_species_name
from firedamp.utils.errors import InputError
from firedamp.utils.units import PS


class LineageStep(NamedTuple):
    """One event of a `MoleculeTrace`."""

    time: float  # in `MoleculeTrace.unit`
    equation: str
    atoms: list[int]  # atom ids


@dataclass(frozen=True)
class MoleculeTrace:
    """The formation and the consumption of one molecule, as `trace` returns them.

    Attributes:
        species: The name of the molecule's species.
        molecule: Its number within the species, in order of formation, from 1.
        molecules: The number of molecules of the species.
        run: The name of the run.
        unit: The unit of the steps' times: "ps", or "frame" if the time is unknown.
        atoms: The molecule's atom ids.
        origins: The molecules of the first frame that gave its skeleton.
        steps: The events that formed it, each with its `time` and `equation`.
        fate: The event that consumes it, or None if it lasts to the end.
    """

    species: str
    molecule: int
    molecules: int
    run: str
    unit: str
    atoms: list[int]
    origins: list[str]
    steps: list[LineageStep]
    fate: LineageStep | None

    def __str__(self) -> str:
        def format_step(step: LineageStep) -> str:
            time_text = f"{step.time:.3f} ps" if self.unit == "ps" else f"frame {step.time:.0f}"
            return f"{time_text:>14}  {step.equation}"

        atoms = " ".join(map(str, self.atoms[:40])) + " …" * (len(self.atoms) > 40)
        origins = " + ".join(f"{n} {name}" for name, n in Counter(self.origins).items())
        lines = [f"{self.species}, molecule {self.molecule} of {self.molecules} in {self.run}"]
        lines += [f"Atoms: {atoms}"]
        lines += [f"It comes from {origins}:" if self.steps else "It is there from the start."]
        lines += map(format_step, self.steps)
        lines += ["It ends:", format_step(self.fate)] if self.fate else ["It lasts to the end."]
        return "\n".join(lines)


class Lineage:
    """The event that formed each molecule of `history`, and the one that consumed it."""

    def __init__(self, history: History) -> None:
        self.history, events = history, history.species_tracker.events
        self.forming_events = {molecule: event for event in events for molecule in event.products}
        timeline = history.species_tracker.timeline
        self.consuming_events = {m: event for event in timeline for m in event.reactants}
        self._start_time_indices = {m: e.time_index for e in timeline for m in e.products}
        inserted = [m for m in self._start_time_indices if m not in self.forming_events]
        self.source_molecules = history.species_tracker.initial_molecules + inserted

    def find_molecules(self, name: str) -> list[Molecule]:
        """Return the molecules of species `name` that events formed, or else all others."""
        formed = [molecule for molecule in self.forming_events if molecule.name == name]
        return formed or [molecule for molecule in self.source_molecules if molecule.name == name]

    def compute_lifetime_fs(self, molecule: Molecule) -> float:
        """Return the time for which `molecule` exists within the run."""
        first, last = self.history.time_indices[[0, -1]]
        start = self._start_time_indices.get(molecule, int(first))
        consuming = self.consuming_events.get(molecule)
        stop = consuming.time_index if consuming else last
        md_time_fs = (stop - start) * self.history.time_unit_fs
        if not self.history.is_biased:
            return md_time_fs
        return self.history.convert_md_duration(start, md_time_fs / PS) * PS

    def trace_ancestry(
        self, target: Molecule, *, detours: bool
    ) -> tuple[list[Event], list[Molecule]]:
        """Return the events that assembled the skeleton of `target`, and its initial molecules.

        The skeleton is its carbon atoms; without any, its other heavy atoms; or else its hydrogen.
        With `detours`, cycles that lead back to the same species are included.
        """
        numbers = self.history.numbers
        skeleton = {atom for atom in target.atoms if numbers[atom] == 6}
        skeleton = skeleton or {a for a in target.atoms if numbers[a] > 1} or set(target.atoms)
        events, origins, visited, pending = set(), [], set[Molecule](), [target]
        while pending:
            chain = self._trace_chain(pending.pop(), skeleton, visited)
            if not chain:
                continue
            earliest = {molecule.name: index for index, molecule in enumerate(chain)}
            # If the target has its initial species again, the last step of that cycle is kept.
            index = int(chain[0] is target and chain[-1].name == target.name and len(chain) > 1)
            kept = chain[:index]
            while index < len(chain):
                index = index if detours else earliest[chain[index].name]
                kept.append(chain[index])
                index += 1
            events |= {
                self.forming_events[molecule]
                for molecule in kept
                if molecule in self.forming_events
            }
            if chain[-1] in self.forming_events:
                pending += self._find_parents(chain[-1], skeleton)
            else:
                origins.append(chain[-1])
        return sorted(events, key=lambda event: (event.time_index, event.atoms)), origins

    def _trace_chain(
        self, molecule: Molecule, skeleton: set[int], visited: set[Molecule]
    ) -> list[Molecule]:
        """Return `molecule` and its ancestors, while each has a single parent in `skeleton`."""
        chain = []
        while molecule not in visited:
            visited.add(molecule)
            chain.append(molecule)
            parents = (
                self._find_parents(molecule, skeleton) if molecule in self.forming_events else []
            )
            if len(parents) == 1:
                molecule = parents[0]
        return chain

    def _find_parents(self, molecule: Molecule, skeleton: set[int]) -> list[Molecule]:
        tracked_atoms = skeleton.intersection(molecule.atoms)
        return [
            m
            for m in self.forming_events[molecule].reactants
            if not tracked_atoms.isdisjoint(m.atoms)
        ]

    def describe_event(self, event: Event) -> LineageStep:
        """Return the time, the equation and the atom ids of `event`."""
        time, ids = self.history.get_times(event.time_index), self.history.ids[event.atoms]
        return LineageStep(
            float(time),
            (str(event.reaction) if event.products else f"{event.reaction}(deleted)"),
            ids.tolist(),
        )


def trace_molecule(
    histories: Sequence[History], query: str, molecule_number: int | None, *, detours: bool
) -> MoleculeTrace:
    """Return the lineage of one molecule in `histories`.

    Args:
        histories: The runs to search.
        query: The name, formula or SMILES of its species.
        molecule_number: From 1, in order of formation; None for the longest-lived.
        detours: Whether to include cycles that lead back to the same species.

    Raises:
        InputError: If `query` is absent or ambiguous, or `molecule_number` is out of range.
    """
    lineages = [Lineage(history) for history in histories]
    species = {
        molecule.name: lineage.history.species_tracker.species[molecule.name]
        for lineage in lineages
        for molecule in (*lineage.source_molecules, *lineage.forming_events)
    }
    name = find_species_name(species, query)
    candidates = [
        (lineage, molecule) for lineage in lineages for molecule in lineage.find_molecules(name)
    ]
    if molecule_number is None:
        lifetimes = [lineage.compute_lifetime_fs(molecule) for lineage, molecule in candidates]
        molecule_number = 1 + lifetimes.index(max(lifetimes))
    if not 1 <= molecule_number <= len(candidates):
        raise InputError(
            f"`molecule` must be from 1 to {len(candidates)} for {name}, not {molecule_number}."
        )
    lineage, molecule = candidates[molecule_number - 1]
    events, origins = lineage.trace_ancestry(molecule, detours=detours)
    history, consuming_event = lineage.history, lineage.consuming_events.get(molecule)
    return MoleculeTrace(
        species=name,
        molecule=molecule_number,
        molecules=len(candidates),
        run=history.name,
        unit="ps" if history.has_time else "frame",
        atoms=history.ids[list(molecule.atoms)].tolist(),
        origins=sorted(origin.name for origin in origins),
        steps=[lineage.describe_event(event) for event in events],
        fate=lineage.describe_event(consuming_event) if consuming_event else None,
    )
