"""Random dot stereograms, by the algorithm of Thimbleby, Inglis and Witten (1994).

The two pixels through which the eyes see one point of the surface must have the same colour.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from evergraph.graph import Tensor, TensorLike, apply_op
from evergraph.ops.core import Effect, Memory, define_op, require
from evergraph.ops.image.components import group_linked
from evergraph.ops.random.seeds import random_bits

Attrs = Mapping[str, Any]


def _image_shape(attrs: Attrs) -> tuple[int, int, int]:
    width, height, channels = attrs["output_image_shape"]
    return height, width, 3 if attrs["number_colors"] > 256 else channels


def _top_margin(attrs: Attrs) -> int:
    """The dots for the eyes to converge on lie below the data, which makes three gaps."""
    spare, dots = (
        attrs["output_image_shape"][1] - attrs["output_data_window"][1],
        attrs["convergence_dots_size"],
    )
    return max(spare - dots, 0) // 3 if dots > 0 else int(spare / 2)


def _surface(depths: np.ndarray, attrs: Attrs, rim: int) -> np.ndarray:
    """The nearness, from 0 to 1, at each pixel and at `rim` more on the left and the right."""
    depths = depths.astype(np.float64)
    if attrs["normalize"]:
        low, high = attrs["normalize_min"], attrs["normalize_max"]
        low, high = (depths.min(), depths.max()) if high < low else (low, high)
        depths = (depths - low) / ((high - low) or 1)
    (height, width, _), (across, down) = _image_shape(attrs), attrs["output_data_window"]
    y = (np.arange(height)[:, None] - _top_margin(attrs)) / down
    x = (np.arange(-rim, width + rim) - int((width - across) / 2)) / across
    rows, columns = (
        (share * size).astype(int).clip(0, size - 1) for share, size in zip((y, x), depths.shape)
    )
    inside = (y >= 0) & (y < 1) & (x >= 0) & (x < 1)
    return np.where(inside, depths.clip(0, 1)[rows, columns], attrs["border_level"])


def _stereogram_kernel(depths: np.ndarray, **attrs: Any) -> np.ndarray:
    require(depths.ndim == 2 and depths.size, "depth_values must be a matrix, not {}", list(depths.shape))
    (height, width, channels), mu = _image_shape(attrs), attrs["mu"]
    eyes = int(attrs["eye_separation"] * attrs["dots_per_inch"])
    require(0 < mu < 1 and eyes > 0, "mu must be in (0, 1) and the eyes apart: {} and {} pixels", mu, eyes)
    rim = width
    surface = _surface(depths, attrs, rim)
    z = surface[:, rim:-rim]
    separation = np.floor((1 - mu * z) * eyes / (2 - mu * z) + 0.5).astype(int)
    left = np.arange(width) - separation // 2
    seen = (left >= 0) & (left + separation < width)
    # Follow the lines of sight from each point until they are in front of everything.
    following = seen & attrs["hidden_surface_removal"]
    for step in range(1, rim):
        if not following.any():
            break
        sight = z + 2 * (2 - mu * z) * step / (mu * eyes)
        sides = (surface[:, rim + shift : rim + shift + width] for shift in (-step, step))
        seen &= ~following | (np.maximum(*sides) < sight)
        following &= seen & (sight < 1)
    first = (np.arange(height)[:, None] * width + left)[seen]
    groups = group_linked(height * width, first, first + separation[seen])
    colours = np.random.default_rng(random_bits(64)).integers(0, 256, (height * width, channels), np.uint8)
    if attrs["number_colors"] == 2:
        colours = colours % 2 * 255
    image = colours[groups].reshape(height, width, channels)
    dots, bottom = attrs["convergence_dots_size"], height - _top_margin(attrs)
    for side in (-1, 1) if dots > 0 else ():
        start = width // 2 + side * ((eyes + 1) // 2 // 2) - dots // 2
        image[max(bottom - dots, 0) : bottom, max(start, 0) : max(start + dots, 0)] = 0
    return image


define_op(
    "SingleImageRandomDotStereograms",
    shape=lambda op: _image_shape(op.attrs),
    gradient=None,
    effects=Effect.DRAWS,
    memory=Memory.NEW,
)(_stereogram_kernel)


def single_image_random_dot_stereograms(
    depth_values: TensorLike,
    hidden_surface_removal: bool | None = None,
    convergence_dots_size: int | None = None,
    dots_per_inch: int | None = None,
    eye_separation: float | None = None,
    mu: float | None = None,
    normalize: bool | None = None,
    normalize_max: float | None = None,
    normalize_min: float | None = None,
    border_level: float | None = None,
    number_colors: int | None = None,
    output_image_shape: Sequence[int] | None = None,
    output_data_window: Sequence[int] | None = None,
) -> Tensor:
    """A picture of random dots that shows `depth_values` in relief. Both shapes give the width first."""
    attrs = dict(locals())
    return apply_op("SingleImageRandomDotStereograms", [attrs.pop("depth_values")], **attrs)
