"""What PyYAML, pandas, h5py and scikit-learn have removed."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

value = property(lambda dataset: dataset[()])


def load(current: Callable[..., Any], stream: Any, Loader: Any = None) -> Any:
    """The old default loader could run code from the file, so the safe one stands in for it."""
    return NotImplemented if Loader else current(stream, importlib.import_module("yaml").SafeLoader)


def as_matrix(table: Any, columns: Any = None) -> np.ndarray:
    return (table if columns is None else table[columns]).to_numpy()


def append(frame: Any, other: Any, **options: Any) -> Any:
    pandas = importlib.import_module("pandas")
    parts = other if isinstance(other, list) else [other]
    frames = [part if isinstance(part, pandas.DataFrame) else pandas.DataFrame([part]) for part in parts]
    return pandas.concat([frame, *frames], **options)


def linear_assignment(cost: Any) -> np.ndarray:
    from scipy.optimize import linear_sum_assignment

    return np.column_stack(linear_sum_assignment(cost))
