"""Low-rank compression of the wide radial tables of DeepPot-SE.

Its 100 radial functions are, to within rounding, linear combinations of far fewer. In that basis
there are fewer moments to sum and fewer products for the network's first layer. Products of two
small basis functions are pruned.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from firedamp.potential.architecture import (
    Descriptor,
    SmoothEdition,
    fold_products,
    get_product_indices,
    unfold_products,
)
from firedamp.potential.card import Member, ModelCard

# Together these change forces by about 1e-4 eV/Å. Five times this pruning threshold gave 1e-3.
_TOLERANCE = 1e-6  # error of any table row, relative to its norm
_PRUNING_THRESHOLD = 1e-6  # a product's effect on the first layer, relative to the largest
_MIN_ROW_NORM = 0.1  # fraction of the median norm; smaller rows get this row's absolute tolerance


def reduce_rank(card: ModelCard, member: Member) -> tuple[Descriptor, Member]:
    """Return the descriptor and arrays of the compressed `member`; `compact` stays unchanged.

    The arrays gain `product_ends` [axis], the exclusive end of each channel's retained products.
    """
    architecture, element_count = card.architecture, len(card.elements)
    if not isinstance(architecture, SmoothEdition):
        return architecture.descriptor, member
    width, axis = architecture.embedding[-1], architecture.axis
    rows = member["table"].astype(float).reshape(element_count, -1, width)
    isolated = member.get("lone_moments", np.zeros((element_count, width)))[:, None]
    weights = unfold_products(member["weights0"].astype(float), axis, width)
    with threadpool_limits(1):  # so that rounding does not depend on the thread count
        scaled = _normalize_rows(np.concatenate([rows, isolated], axis=1))
        bases = _compute_bases(scaled)
        rank = bases.shape[2]
        # Rotate each basis so that its first `axis` channels span the first `axis` old ones.
        bases = bases @ np.linalg.qr(bases[:, :axis].mT, mode="complete").Q
        sorting = _compute_sorting_transform(scaled @ bases, axis)
        forward, backward = bases @ sorting, bases @ np.linalg.inv(sorting).mT
        left = backward[:, :axis, :axis]
        weights = np.einsum("eak,ebl,eabh->eklh", left, backward, weights, optimize=True)
        ends = _find_product_ends(weights, abs(scaled @ forward).max(axis=1))
        rank = int(ends[0])  # later channels occur in no product
        forward, weights = forward[..., :rank], weights[:, :, :rank]
        kept = (np.arange(rank) < ends[:, None]).ravel()[get_product_indices(len(ends), rank)]
        changed = {
            "table": (rows @ forward).reshape(*member["table"].shape[:2], -1),
            "lone_moments": (isolated @ forward)[:, 0],
            "weights0": fold_products(weights)[:, kept],
            "product_ends": ends,
        }
    reduced_architecture = architecture.model_copy(update={"embedding": (rank,), "axis": len(ends)})
    return reduced_architecture.descriptor, member | changed


def _normalize_rows(rows: np.ndarray) -> np.ndarray:
    norms = np.linalg.norm(rows, axis=2, keepdims=True)
    floor = _MIN_ROW_NORM * np.median(norms, axis=1, keepdims=True) + np.finfo(float).tiny
    return rows / np.maximum(norms, floor)


def _compute_principal_axes(rows: np.ndarray) -> np.ndarray:
    """Return each element's right singular vectors as columns, by decreasing singular value."""
    return np.linalg.svd(rows, full_matrices=False).Vh.mT


def _compute_bases(rows: np.ndarray) -> np.ndarray:
    """Return the axes needed to meet `_TOLERANCE`: [element, old channel, new channel]."""
    directions = _compute_principal_axes(rows)
    residuals = np.cumsum((rows @ directions)[..., ::-1] ** 2, axis=2).max(axis=(0, 1))
    return directions[..., : max((residuals > _TOLERANCE**2).sum(), 1)]


def _compute_sorting_transform(rows: np.ndarray, axis: int) -> np.ndarray:
    """Return a basis change that sorts the first `axis` channels, and the residual of the rest."""
    leading, trailing = rows[..., :axis], rows[..., axis:]
    explained = np.linalg.pinv(leading, _TOLERANCE) @ trailing
    rotation = _compute_principal_axes(trailing - leading @ explained)
    transform = np.zeros((len(rows), rows.shape[2], rows.shape[2]))
    transform[:, :axis, :axis] = _compute_principal_axes(leading)
    transform[:, axis:, axis:] = rotation
    transform[:, :axis, axis:] = -explained @ rotation
    return transform


def _find_product_ends(weights: np.ndarray, magnitudes: np.ndarray) -> np.ndarray:
    """Return the channel [axis] from which each channel's products are pruned; non-increasing."""
    axis, rank = weights.shape[1:3]
    effects = np.linalg.norm(weights, axis=3) * magnitudes[:, :axis, None] * magnitudes[:, None]
    needed = (effects > _PRUNING_THRESHOLD * effects.max(axis=(1, 2), keepdims=True)).any(axis=0)
    ends = (needed * np.arange(1, rank + 1)).max(axis=1).clip(axis)
    return np.maximum.accumulate(ends[::-1])[::-1]
