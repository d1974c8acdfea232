"""A summary is short, and still notices what matters."""

import numpy as np
import pytest

from tests.sweep.summaries import agree, summarize

VALUES = np.random.RandomState(0).standard_normal([20, 10]).astype(np.float32)


def changed(index, value):
    copy = VALUES.copy()
    copy[index] = value
    return copy


def test_rounding_is_forgiven():
    assert agree(summarize(VALUES * np.float32(1 + 1e-6)), summarize(VALUES), "float32", None)


@pytest.mark.parametrize(
    "wrong",
    [
        changed((7, 3), VALUES[7, 3] + 0.01),
        changed((7, 3), np.nan),
        changed(([4, 5], 0), VALUES[[5, 4], 0]),
        VALUES.reshape(10, 20),
        VALUES.astype(np.float64),
    ],
    ids=["one element", "nan", "swap", "shape", "dtype"],
)
def test_mistakes_are_noticed(wrong):
    assert not agree(summarize(wrong), summarize(VALUES), "float32", None)
