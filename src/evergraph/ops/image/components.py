"""Labelling the connected regions of images."""

from __future__ import annotations

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, apply_op, convert_to_tensor, name_scope
from evergraph.ops.core import PURE, Memory, define_op, require, same_shape


def group_linked(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each of `count` items, which is the same for items that the given pairs link."""
    from scipy import sparse

    links = sparse.coo_array((np.ones(len(first), bool), (first, second)), (count, count))
    return sparse.csgraph.connected_components(links, directed=False)[1]


@define_op("ImageConnectedComponents", shape=same_shape, gradient=None, effects=PURE, memory=Memory.NEW)
def _components_kernel(images: np.ndarray) -> np.ndarray:
    require(images.ndim == 3, "Input images must have rank 3, but have shape {}", list(images.shape))
    places = np.arange(images.size).reshape(images.shape)
    above = places[:, :-1][images[:, :-1] == images[:, 1:]]
    beside = places[:, :, :-1][images[:, :, :-1] == images[:, :, 1:]]
    groups = group_linked(images.size, np.r_[above, beside], np.r_[above + images.shape[2], beside + 1])
    return (groups.reshape(images.shape).astype(np.int64) + 1) * images.astype(bool)


def connected_components(images: TensorLike) -> Tensor:
    """Number the regions of equal nonzero pixels from 1, across the batch. Diagonals do not connect."""
    with name_scope("connected_components"):
        images = convert_to_tensor(images, name="images")
        if images.rank not in (2, 3):
            raise TypeError(f"images should have rank 2 (HW) or 3 (NHW), but have shape {images.shape}.")
        labels = apply_op("ImageConnectedComponents", [images if images.rank == 3 else images[None]])
        # `unique` numbers by first appearance, and the leading zero keeps 0 for the background.
        _, numbers = ops.unique(ops.pad(ops.reshape(labels, [-1]), [[1, 0]]))
        return ops.reshape(numbers[1:], ops.shape(images))
