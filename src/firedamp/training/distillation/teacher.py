"""A teacher's sizes, weights and file. This module does not import JAX."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from firedamp.potential.architecture import Compact, get_network_shapes, get_radial_shapes
from firedamp.potential.card import Member, ModelCard
from firedamp.utils.atomic_io import load_archive, report_corruption, save_archive

FORMAT_VERSION = 2
MESSAGE_PATH_COUNT = 5  # couplings of a neighbour's features to a message
_READOUT_WIDTH = 64
# Version 1 stores no card, and `atom_energies` in its header.
_VERSION_1_CARD = {"elements": ("Ar", "C", "H", "O"), "level": "MN15/6-31G**", "architecture": {}}


class TeacherArchitecture(BaseModel):
    """The sizes of a teacher."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    cutoff: float = Field(default=5.0, ge=2, le=12)  # Å, of the descriptor and of each layer
    scalars: int = Field(default=96, ge=1, le=1024)  # per atom
    channels: int = Field(default=32, ge=1, le=256)  # vectors per atom, and as many quadrupoles
    layers: int = Field(default=2, ge=1, le=8)  # of message passing

    @property
    def first_layer(self) -> Compact:
        """The descriptor, and the dense layer that turns it into the first scalars."""
        return Compact(
            cutoff=self.cutoff,
            hidden=(self.scalars,),
            channels=(15, 10, 6, 4),
            cubic=4,
            gate_hidden=(),
            narrower=(),
        )

    def get_message_shapes(self, element_count: int) -> dict[str, tuple[int, ...]]:
        """Return the shapes of the arrays above the first layer.

        All elements share the weights, which have a first axis of length 1, and differ in biases.
        """
        scalars, channels, first_layer = self.scalars, self.channels, self.first_layer
        sizes = {
            "vectors": (first_layer.channels[1], channels),
            "quadrupoles": (first_layer.channels[2], channels),
            "last": (scalars, _READOUT_WIDTH),
        }
        for layer in range(self.layers):
            gate_count = 2 * channels * (layer < self.layers - 1)
            sizes[f"sent{layer}"] = scalars, MESSAGE_PATH_COUNT * channels
            sizes[f"filter{layer}"] = first_layer.radial_basis, MESSAGE_PATH_COUNT * channels
            sizes[f"vectors{layer}"] = sizes[f"quadrupoles{layer}"] = channels, 2 * channels
            sizes[f"hidden{layer}"] = scalars + 4 * channels, scalars
            sizes[f"update{layer}"] = scalars, scalars + gate_count
        shapes: dict[str, tuple[int, ...]] = {"readout": (element_count, _READOUT_WIDTH)}
        for name, (input_count, output_count) in sizes.items():
            shapes[f"weights_{name}"] = 1, input_count, output_count
            if name.startswith(("sent", "hidden", "last")):
                shapes[f"bias_{name}"] = element_count, output_count
        return shapes


class TeacherCard(BaseModel):
    """The header of a teacher's file."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    elements: tuple[str, ...]
    level: str  # of theory, of the labels that it was trained on
    architecture: TeacherArchitecture

    @cached_property
    def first_layer(self) -> ModelCard:
        """The card of the `compact` model that is the teacher's first layer."""
        architecture = self.architecture.first_layer
        return ModelCard(elements=self.elements, architecture=architecture, level=self.level)

    def get_trainable_shapes(self) -> dict[str, tuple[int, ...]]:
        """Return the shape of each trainable array by its name."""
        first_layer, element_count = self.architecture.first_layer, len(self.elements)
        return (
            get_radial_shapes(first_layer, element_count)
            | get_network_shapes(first_layer, element_count)
            | self.architecture.get_message_shapes(element_count)
        )


@dataclass(frozen=True, eq=False)
class Teacher:
    """A trained teacher.

    Attributes:
        card: Its elements, level of theory and sizes.
        arrays: The trainable arrays, and `atom_energies` [element] of the isolated atoms in eV.
    """

    card: TeacherCard
    arrays: Member

    def save(self, path: Path) -> None:
        """Write the teacher to `path` atomically."""
        header = self.card.model_dump(mode="json")
        save_archive(path, "teacher", FORMAT_VERSION, header, self.arrays)


def load_teacher(path: Path) -> Teacher:
    """Read a teacher's file, and raise `InputError` if it is missing or damaged."""
    header, arrays = load_archive(path, "teacher", FORMAT_VERSION)
    with report_corruption(path, "teacher"):
        if "atom_energies" in header:
            header, arrays = _VERSION_1_CARD, arrays | {"atom_energies": header["atom_energies"]}
        card = TeacherCard.model_validate(header)
        element_count = len(card.first_layer.elements)  # which validates the elements
        shapes = card.get_trainable_shapes() | {"atom_energies": (element_count,)}
        arrays = {name: np.asarray(arrays[name]) for name in shapes}
        for name, array in arrays.items():
            if array.shape != shapes[name]:
                raise ValueError(f"{name} has shape {array.shape}; expected {shapes[name]}")
            if not np.isfinite(array).all():
                raise ValueError(f"{name} holds a value that is not finite")
    return Teacher(card, arrays)
