"""A model's metadata, and the array shapes that follow from it."""

from typing import Any, Self

import numpy as np
from ase.data import atomic_numbers, chemical_symbols
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from firedamp.potential.architecture import (
    Architecture,
    Imported,
    get_network_shapes,
    get_radial_shapes,
)
from firedamp.utils.errors import InputError

type Member = dict[str, np.ndarray]


class ModelCard(BaseModel):
    """The metadata of a model.

    Attributes:
        elements: The chemical symbols that the model covers, in the order of its type indices.
        architecture: The hyperparameters; `architecture.cutoff` is the cut-off radius in Å.
        level: The level of theory of the training labels.
        training: The data sets, settings and errors of the fit.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    elements: tuple[str, ...] = Field(min_length=1)
    architecture: Architecture
    level: str
    training: dict[str, Any] = {}

    @field_validator("elements")
    @classmethod
    def _validate_elements(cls, elements: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(elements) & set(chemical_symbols[1:])) != len(elements):
            raise ValueError(f"must be distinct chemical symbols, not {list(elements)}")
        return elements

    @model_validator(mode="after")
    def _validate_sel(self) -> Self:
        if isinstance(self.architecture, Imported) and len(self.architecture.sel) != len(
            self.elements
        ):
            raise ValueError(f"sel must have one number for each element of {list(self.elements)}")
        return self

    @property
    def imported(self) -> bool:
        """Whether DeePMD-kit trained the model, which firedamp can then run but not fine-tune."""
        return isinstance(self.architecture, Imported)

    def __hash__(self) -> int:
        return hash((self.elements, self.architecture))

    def get_atom_types(self, numbers: np.ndarray) -> np.ndarray:
        """Return the index in `elements` of each of the atomic `numbers` [atom].

        Raises:
            InputError: If the model does not cover an element.
        """
        type_by_number = np.full(len(chemical_symbols), -1, np.int32)
        type_by_number[[atomic_numbers[element] for element in self.elements]] = range(
            len(self.elements)
        )
        atom_types = type_by_number[numbers]
        if (atom_types < 0).any():
            unknown = ", ".join(chemical_symbols[z] for z in np.unique(numbers[atom_types < 0]))
            raise InputError(
                f"The model does not know {unknown}: its elements are {', '.join(self.elements)}. "
                f"Leave {unknown} out, or make a model that covers it with `firedamp learn`."
            )
        return atom_types

    def get_member_shapes(self) -> dict[str, tuple[int, ...]]:
        """Return the name and shape of every array of one committee member."""
        element_count, architecture = len(self.elements), self.architecture
        shapes = {
            "table": (
                element_count**2,
                architecture.intervals + 3,
                architecture.descriptor.column_count,
            ),
            "readout_bias": (element_count,),  # makes the network output of an isolated atom zero
            "atom_energies": (element_count,),
            **get_network_shapes(architecture, element_count),
            **get_radial_shapes(architecture, element_count),  # only for fine-tuning and export
        }
        if isinstance(architecture, Imported):
            # added to the l = 0 moments
            shapes["lone_moments"] = (element_count, architecture.embedding[-1])
            shapes |= {"means": (element_count,), "spreads": (element_count, 2)}  # only for export
        return shapes
