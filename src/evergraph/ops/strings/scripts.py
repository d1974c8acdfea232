"""The script that a Unicode code point belongs to."""

from __future__ import annotations

import functools
from pathlib import Path

import numpy as np

from evergraph.graph import Tensor, TensorLike, apply_op
from evergraph.ops.core import PURE, UNDEFINED, define_op, same_shape


@functools.cache
def _runs() -> np.ndarray:
    """The first code point of each run with one script, and that script, by tools/record_scripts.py."""
    return np.loadtxt(Path(__file__).with_name("scripts.tsv"), np.int32).T


@define_op("UnicodeScript", shape=same_shape, gradient=UNDEFINED, effects=PURE)
def _script_kernel(points: np.ndarray) -> np.ndarray:
    starts, scripts = _runs()
    # Negative points reach the last run, which is that of the points beyond Unicode.
    return np.asarray(scripts[np.searchsorted(starts, points, "right") - 1])


def unicode_script(input: TensorLike, name: str | None = None) -> Tensor:
    """The script of each code point as ICU numbers them, such as 25 for Latin. -1 for an invalid point."""
    return apply_op("UnicodeScript", [input], name)
