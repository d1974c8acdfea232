"""Parsing specs for examples that hold a label and a weight beside the features."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from evergraph.estimator.canned.head import weight_column_of
from evergraph.estimator.columns.base import FeatureColumn, make_parse_example_spec
from evergraph.estimator.columns.numeric import NumericColumn
from evergraph.graph import DType, dtypes
from evergraph.ops.parsing import FixedLenFeature


def regressor_parse_example_spec(
    feature_columns: Iterable[FeatureColumn],
    label_key: str,
    label_dtype: DType = dtypes.float32,
    label_default: Any = None,
    label_dimension: int = 1,
    weight_column: Any = None,
) -> dict[str, Any]:
    """`make_parse_example_spec`, with the label and the weight too."""
    spec = make_parse_example_spec(feature_columns)
    extras = {"label_key": {label_key: FixedLenFeature((label_dimension,), label_dtype, label_default)}}
    if not isinstance(weight_column, str | NumericColumn | None):
        raise ValueError(f"weight_column should be a tf.feature_column.numeric_column, not {weight_column!r}")
    if weight_column is not None:
        extras["weight_column"] = weight_column_of(weight_column).parse_example_spec
    for role, extra in extras.items():
        if spec.keys() & extra.keys():
            raise ValueError(
                f"{role.removesuffix('_key')} should not be used as feature. It is {[*extra]}, "
                f"and they are {[*spec]}."
            )
        spec |= extra
    return spec


def classifier_parse_example_spec(
    feature_columns: Iterable[FeatureColumn],
    label_key: str,
    label_dtype: DType = dtypes.int64,
    label_default: Any = None,
    weight_column: Any = None,
) -> dict[str, Any]:
    """`make_parse_example_spec`, with the one label and the weight too."""
    return regressor_parse_example_spec(
        feature_columns, label_key, label_dtype, label_default, 1, weight_column
    )
