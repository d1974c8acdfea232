"""What scikit-learn's scalers and encoders no longer take: other shapes, other names, some of the columns."""

from __future__ import annotations

from collections.abc import Callable
from typing import Self

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

Function = Callable[..., object]


def by_position(
    current: Function, scaler: MinMaxScaler | StandardScaler, X: ArrayLike, *args: object, **options: object
) -> object:
    """Columns counted by place and not by name, and a scaler of one column broadcast over any array."""
    if scipy.sparse.issparse(X):
        return NotImplemented
    values = np.asarray(X)
    has_one_column = current.__name__ == "transform" and getattr(scaler, "n_features_in_", None) == 1
    if has_one_column and values.ndim == 2 and values.shape[1] > 1 and not args:
        return np.reshape(current(scaler, values.reshape(-1, 1), **options), values.shape)  # type: ignore[call-overload]
    return NotImplemented if values is X else current(scaler, values, *args, **options)


def inverse_transform(current: Function, scaler: StandardScaler, X: ArrayLike, **options: object) -> object:
    """It only multiplied and added, so it took any shape that broadcasts."""
    if scipy.sparse.issparse(X) or not hasattr(scaler, "scale_"):
        return NotImplemented
    values = np.asarray(X)
    if len(scaler.scale_ if scaler.with_std else scaler.mean_) not in (1, *values.shape[-1:]):
        return NotImplemented
    rows = values.reshape(-1, scaler.n_features_in_)
    return np.reshape(current(scaler, rows, **options), values.shape)  # type: ignore[call-overload]


class _SomeColumnsEncoder(OneHotEncoder, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """It encodes `categorical_features`, which come first in the result, and keeps the other columns."""

    categorical_features: ArrayLike

    def _parts(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        values = np.asarray(X, float)
        is_chosen = np.zeros(values.shape[1], bool)
        is_chosen[np.asarray(self.categorical_features)] = True
        return values[:, is_chosen], values[:, ~is_chosen]

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        return super().fit(self._parts(X)[0])

    def transform(self, X: ArrayLike) -> object:
        chosen, others = self._parts(X)
        return (scipy.sparse.hstack if self.sparse_output else np.hstack)([super().transform(chosen), others])


def some_columns(
    current: Function,
    encoder: OneHotEncoder,
    categorical_features: ArrayLike | None = None,
    **options: object,
) -> object:
    if categorical_features is None:
        return NotImplemented
    current(encoder, **options)
    if not isinstance(categorical_features, str):  # The one word is "all".
        encoder.__class__ = _SomeColumnsEncoder
        encoder.categorical_features = categorical_features
    return None
