"""Copy a reference's entries for the steps whose rate the MD does not give."""

from collections.abc import Collection, Mapping
from typing import Any

import cantera as ct

from firedamp.analysis.events import Reaction
from firedamp.chemistry.species import Species
from firedamp.kinetics.mechanism import shorten_name
from firedamp.kinetics.reference import ReferenceComparison, ReferenceMechanism
from firedamp.kinetics.species_matching import get_ground_state

# Those that hold at any temperature and that CHEMKIN can express.
_RATE_TYPES = {"Arrhenius", "falloff", "chemically-activated", "pressure-dependent-Arrhenius"}


class ReferenceSteps:
    """The reversible entries of `reference` among the ground states of `species`, in our names.

    `new_names` maps those of our names that the receiving mechanism spells otherwise.
    """

    def __init__(
        self,
        reference: ReferenceMechanism,
        comparison: ReferenceComparison,
        species: Mapping[str, Species],
        new_names: Mapping[str, str] | None = None,
    ) -> None:
        self._comparison = comparison
        self._names = {
            get_ground_state(states).name: (new_names or {}).get(name) or shorten_name(name)
            for name, one in species.items()
            if (states := reference.species_index.find_states(one))
        }

    def copy_entries(
        self, reaction: Reaction, excluded_colliders: Collection[str]
    ) -> list[dict[str, Any]]:
        """Return the entries of `reaction`, with their pressure dependence; possibly none.

        Args:
            reaction: A step without spectators.
            excluded_colliders: Third bodies for which the mechanism has a step of its own.
        """
        colliders = {old: new for old, new in self._names.items() if new not in excluded_colliders}
        copies = []
        for entry in filter(self._is_usable, self._comparison.get_entries(reaction)):
            data = {k: v for k, v in entry.input_data.items() if k not in {"duplicate", "id"}}
            suffix, third_body = "", entry.third_body
            if third_body and third_body.name == "M":
                efficiencies = third_body.efficiencies.items()
                data["efficiencies"] = {colliders[n]: e for n, e in efficiencies if n in colliders}
                data["efficiencies"] |= dict.fromkeys(excluded_colliders, 0.0)
            elif third_body and third_body.name not in colliders:
                continue
            elif third_body:
                data.pop("efficiencies", None)
            if third_body:
                collider = colliders.get(third_body.name, "M")
                suffix = f" + {collider}" if third_body.mass_action else f" (+{collider})"
            sides = (self._format_side(side) + suffix for side in (entry.reactants, entry.products))
            copies.append(data | {"equation": " <=> ".join(sides)})
        return copies

    def _is_usable(self, entry: ct.Reaction) -> bool:
        has_ground_states = self._names.keys() >= {*entry.reactants, *entry.products}
        is_elementary = entry.reversible and not entry.orders
        return is_elementary and has_ground_states and entry.rate.type in _RATE_TYPES

    def _format_side(self, side: Mapping[str, float]) -> str:
        return " + ".join(self._names[name] for name in side for _ in range(int(side[name])))
