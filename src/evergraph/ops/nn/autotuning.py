"""Letting cuDNN time its algorithms for each new shape, for as long as new shapes are rare."""

from __future__ import annotations

import collections
from collections.abc import Hashable

import torch

from evergraph.platform.switches import switch

# One filter may serve several resolutions, each with a last, smaller batch and one for evaluation.
_MOST_SHAPES = 16

_shapes: collections.defaultdict[Hashable, set[Hashable]] = collections.defaultdict(set)


def _shapes_are_steady() -> bool:
    return all(len(seen) <= _MOST_SHAPES for seen in list(_shapes.values()))


def configure_cudnn() -> None:
    """Apply TensorFlow's own switches. cuDNN keeps its first choice for a shape, so tuning starts on."""
    is_deterministic = switch("TF_CUDNN_DETERMINISTIC", False) or switch("TF_DETERMINISTIC_OPS", False)
    torch.backends.cudnn.deterministic |= is_deterministic
    tunes = switch("TF_CUDNN_USE_AUTOTUNE", True) and not torch.backends.cudnn.deterministic
    torch.backends.cudnn.benchmark = tunes and _shapes_are_steady()


def note_shape(convolution: Hashable, input_shape: Hashable) -> None:
    """Timing takes many steps' worth for each shape, so it stops once a convolution has met many."""
    seen = _shapes[convolution]
    if len(seen) <= _MOST_SHAPES:
        seen.add(input_shape)
        if len(seen) > _MOST_SHAPES:
            torch.backends.cudnn.benchmark = False
