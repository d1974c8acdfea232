"""`keras.datasets.boston_housing`."""

from __future__ import annotations

import numpy as np

from evergraph.keras.datasets.cache import Part, read_arrays, shuffled


def load_boston_housing(
    path: str = "boston_housing.npz", test_split: float = 0.2, seed: int = 113
) -> tuple[Part, Part]:
    """Training and test features with their prices. As in 1.15, `seed` seeds NumPy's global generator."""
    if not 0 <= test_split < 1:
        raise ValueError(f"`test_split` must be at least 0 and less than 1, not {test_split}.")
    arrays = read_arrays("boston_housing.npz", path, "x y")
    np.random.seed(seed)
    x, y = shuffled(*arrays)
    count = int(len(x) * (1 - test_split))
    return (x[:count], y[:count]), (x[count:], y[count:])
