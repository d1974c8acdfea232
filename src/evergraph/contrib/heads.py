"""`tf.contrib.estimator`'s spellings of the heads whose arguments come in another order."""

from __future__ import annotations

from typing import Any

from evergraph.estimator.canned.regression import PoissonRegressionHead, RegressionHead


def regression_head(
    weight_column: Any = None, label_dimension: int = 1, *args: Any, **kwargs: Any
) -> RegressionHead:
    """A `RegressionHead`."""
    return RegressionHead(label_dimension, weight_column, *args, **kwargs)


def poisson_regression_head(
    weight_column: Any = None, label_dimension: int = 1, *args: Any, **kwargs: Any
) -> PoissonRegressionHead:
    """A `PoissonRegressionHead`."""
    return PoissonRegressionHead(label_dimension, weight_column, *args, **kwargs)
