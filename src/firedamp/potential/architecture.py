"""Hyperparameters of the presets and of imported models, and the array shapes they imply."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

INNER_RADIUS = 0.25  # Å; the first knot of the tables, which are extrapolated linearly below

GATE_INPUTS = 16  # neighbour sums that are the inputs of an atom's gate network
LAYER_ARRAYS = "weights", "bias", "gain"

# Elements of low valence need fewer neurons per hidden layer.
_MAX_WIDTHS = ("H", 32), ("O", 64), ("F", 48), ("Cl", 48), ("He", 16), ("Ne", 16), ("Ar", 16)

PositiveSize = Annotated[int, Field(ge=1, le=4096)]
ChannelCount = Annotated[int, Field(ge=0, le=256)]


class ChannelRange(NamedTuple):
    """The columns of the radial table that belong to one degree l."""

    start: int
    size: int


class ProductBlock(NamedTuple):
    """Inner products a·b of the channels a < `axis` with the channels b >= a.

    Each product sums over `components` harmonics, starting at index `first_harmonic`.
    """

    degree: int
    first_harmonic: int
    components: int
    axis: int


@dataclass(frozen=True)
class Descriptor:
    """How an atom's moments become the features of its energy network, in field order."""

    channels: tuple[ChannelRange, ...]  # for l = 0 to 3
    scalars: int  # number of leading l = 0 moments that are features themselves
    products: tuple[ProductBlock, ...]
    cubic: int  # number of l = 1 and l = 2 channels in the cubic features v·Qw, with w >= v
    pair_term: bool  # the last l = 0 moment is added to the energy
    gated: bool = False  # each neighbour's gates scale its radial functions

    @property
    def moment_column_count(self) -> int:
        """The number of radial table columns that contribute to the moments."""
        return max(start + size for start, size in self.channels)

    @property
    def column_count(self) -> int:
        """The number of radial table columns; the last ones feed the gate network."""
        return self.moment_column_count + GATE_INPUTS * self.gated

    @property
    def feature_count(self) -> int:
        """The number of inputs of the energy network."""
        pairs = (get_product_indices(p.axis, self.channels[p.degree].size) for p in self.products)
        cubic = self.cubic * len(get_product_indices(self.cubic, self.cubic))
        return self.scalars + sum(map(len, pairs)) + cubic


def get_product_indices(axis: int, channel_count: int) -> np.ndarray:
    """Return the flat indices of the entries with b >= a in an array [axis, channel]."""
    return np.flatnonzero(np.arange(axis)[:, None] <= np.arange(channel_count))


def fold_products(weights: np.ndarray) -> np.ndarray:
    """Merge the weights of a·b and b·a.

    Args:
        weights: First-layer weights [element, axis, channel, neuron].

    Returns:
        Weights [element, distinct product, neuron].
    """
    element_count, axis, channel_count, neuron_count = weights.shape
    folded = weights.copy()
    a, b = np.triu_indices(axis, 1)
    folded[:, a, b] += weights[:, b, a]
    return folded.reshape(element_count, -1, neuron_count)[
        :, get_product_indices(axis, channel_count)
    ]


def unfold_products(weights: np.ndarray, axis: int, channel_count: int) -> np.ndarray:
    """Invert `fold_products`, with zero weights for the duplicate products b·a.

    Args:
        weights: First-layer weights [element, distinct product, neuron].
        axis: The number of channels that are left factors.
        channel_count: The number of channels that are right factors.

    Returns:
        Weights [element, axis, channel, neuron].
    """
    element_count, _, neuron_count = weights.shape
    unfolded = np.zeros((element_count, axis * channel_count, neuron_count), weights.dtype)
    unfolded[:, get_product_indices(axis, channel_count)] = weights
    return unfolded.reshape(element_count, axis, channel_count, neuron_count)


class _Architecture(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    cutoff: float = Field(ge=2, le=12)  # Å
    intervals: PositiveSize  # number of spline intervals from `INNER_RADIUS` to the cut-off
    hidden: tuple[PositiveSize, ...] = Field(min_length=1, max_length=16)

    def get_layer_widths(self, element: str) -> tuple[int, ...]:
        """Return the hidden layer widths for `element`; its arrays may have unused neurons."""
        return self.hidden

    @property
    def spacing(self) -> float:
        """The distance between spline knots, in Å."""
        return (self.cutoff - INNER_RADIUS) / self.intervals

    def is_residual(self, layer: int) -> bool:
        """Return whether the hidden layer with index `layer` has a skip connection."""
        return layer > 0 and self.hidden[layer] == self.hidden[layer - 1]

    @property
    def gate_sizes(self) -> tuple[int, ...]:
        """The gate network's input count, then each layer's width. Empty without gates."""
        return ()


class Compact(_Architecture):
    """The `compact` preset: gated channels up to l = 3, cubic features and a ZBL pair term."""

    preset: Literal["compact"] = "compact"
    activation: Literal["silu"] = "silu"
    cutoff: float = Field(default=4.2, ge=2, le=12)
    intervals: PositiveSize = 80
    hidden: tuple[PositiveSize, ...] = Field(default=(128, 128, 128), min_length=1, max_length=16)
    channels: tuple[ChannelCount, ChannelCount, ChannelCount, ChannelCount] = (15, 10, 6, 4)
    cubic: ChannelCount = 4
    radial_basis: PositiveSize = 12
    radial_hidden: PositiveSize = 32
    narrower: tuple[tuple[str, PositiveSize], ...] = _MAX_WIDTHS  # per-element width limits
    gate_hidden: tuple[PositiveSize, ...] = Field(default=(32, 32), max_length=16)  # (): no gates
    gate_reach: float = Field(default=0.83, gt=0.1, le=1)  # as a fraction of the cut-off

    @property
    def gate_sizes(self) -> tuple[int, ...]:
        return self.gate_hidden and (
            GATE_INPUTS,
            *self.gate_hidden,
            self.descriptor.moment_column_count,
        )

    def get_layer_widths(self, element: str) -> tuple[int, ...]:
        return tuple(min(size, dict(self.narrower).get(element, size)) for size in self.hidden)

    @model_validator(mode="after")
    def _validate_cubic(self) -> Self:
        if self.cubic > min(self.channels[1:3]):
            raise ValueError(
                f"cubic = {self.cubic} must not exceed the channels of l = 1 or l = 2, "
                f"{self.channels[1:3]}"
            )
        return self

    @property
    def descriptor(self) -> Descriptor:
        sizes = (self.channels[0] + 1, *self.channels[1:])
        return Descriptor(
            channels=tuple(ChannelRange(sum(sizes[:l]), size) for l, size in enumerate(sizes)),
            scalars=self.channels[0],
            products=tuple(
                ProductBlock(l, l * l, 2 * l + 1, sizes[l]) for l in (1, 2, 3) if sizes[l]
            ),
            cubic=self.cubic,
            pair_term=True,
            gated=bool(self.gate_hidden),
        )


class SmoothEdition(_Architecture):
    """The smooth edition of Deep Potential, with the sizes of Zeng et al. 2020."""

    cutoff: float = Field(default=6.0, ge=2, le=12)
    intervals: PositiveSize = 320
    hidden: tuple[PositiveSize, ...] = Field(default=(240, 240, 240), min_length=1, max_length=16)
    smooth_from: float = Field(default=1.0, ge=0)
    embedding: tuple[PositiveSize, ...] = Field(default=(25, 50, 100), min_length=1, max_length=16)
    axis: PositiveSize = 12

    @model_validator(mode="after")
    def _validate_sizes(self) -> Self:
        if self.axis > self.embedding[-1] or self.smooth_from >= self.cutoff:
            raise ValueError(
                f"axis = {self.axis} must not exceed the embedding width {self.embedding[-1]}, and "
                f"smooth_from = {self.smooth_from} must be below cutoff = {self.cutoff}"
            )
        return self

    def _build_descriptor(self, vector_column: int) -> Descriptor:
        width, unused = self.embedding[-1], ChannelRange(0, 0)
        return Descriptor(
            channels=(ChannelRange(0, width), ChannelRange(vector_column, width), unused, unused),
            scalars=0,
            products=(ProductBlock(0, 0, 4, self.axis),),
            cubic=0,
            pair_term=False,
        )


class DeepPotSE(SmoothEdition):
    """DeepPot-SE as firedamp trains it: l = 0 and l = 1 share their radial functions."""

    preset: Literal["deeppot-se"] = "deeppot-se"
    activation: Literal["tanh"] = "tanh"

    @property
    def descriptor(self) -> Descriptor:
        return self._build_descriptor(vector_column=0)


class Imported(SmoothEdition):
    """DeepPot-SE from DeePMD-kit, whose normalisation gives l = 0 and l = 1 separate tables."""

    preset: Literal["deepmd"] = "deepmd"
    activation: Literal["tanh", "silu"] = "tanh"
    sel: tuple[Annotated[int, Field(ge=0)], ...]  # DeePMD-kit's neighbour limit per element

    @property
    def descriptor(self) -> Descriptor:
        return self._build_descriptor(vector_column=self.embedding[-1])


Architecture = Annotated[Compact | DeepPotSE | Imported, Field(discriminator="preset")]
PRESETS: dict[str, Compact | DeepPotSE] = {"compact": Compact(), "deeppot-se": DeepPotSE()}


def get_network_shapes(
    architecture: Architecture, element_count: int
) -> dict[str, tuple[int, ...]]:
    """Return the array shapes of the energy and gate networks, one network per element."""
    energy_sizes = (architecture.descriptor.feature_count, *architecture.hidden)
    shapes: dict[str, tuple[int, ...]] = {"readout": (element_count, energy_sizes[-1])}
    for prefix, sizes in ("", energy_sizes), ("gate_", architecture.gate_sizes):
        for layer, (inputs, width) in enumerate(pairwise(sizes)):
            shapes[f"{prefix}weights{layer}"] = (element_count, inputs, width)
            shapes[f"{prefix}bias{layer}"] = shapes[f"{prefix}gain{layer}"] = (element_count, width)
    return shapes


def get_radial_shapes(architecture: Architecture, element_count: int) -> dict[str, tuple[int, ...]]:
    """Return the array shapes of the radial networks, one per ordered pair of elements."""
    if isinstance(architecture, SmoothEdition):
        widths = (1, *architecture.embedding)
    else:
        columns = architecture.descriptor.column_count
        widths = (architecture.radial_basis, architecture.radial_hidden, columns)
    shapes: dict[str, tuple[int, ...]] = {}
    for layer, width in enumerate(widths[1:]):
        shapes[f"radial_weights{layer}"] = (element_count**2, widths[layer], width)
        shapes[f"radial_bias{layer}"] = (element_count**2, width)
        if isinstance(architecture, Imported):
            shapes[f"radial_gain{layer}"] = (element_count**2, width)
    return shapes
