"""`tf.layers.batch_normalization` and its class."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from evergraph.graph import Tensor, TensorLike
from evergraph.keras.layers import normalization
from evergraph.layers.from_keras import (
    ONES,
    ZEROS,
    InferenceByDefault,
    Initializer,
    call_new_layer,
    scoped_class,
)
from evergraph.variables import get_variable_scope
from evergraph.variables.request import Function, Reuse


class _WholeStatistics(InferenceByDefault):
    """Moving statistics are assigned in one piece, so the scope's partitioner does not apply to them."""

    def _add_statistics(self: Any, shape: Any) -> None:
        scope = self._scope or get_variable_scope()
        partitioner = scope.partitioner
        scope.set_partitioner(None)
        try:
            normalization.BatchNormalization._add_statistics(self, shape)
        finally:
            scope.set_partitioner(partitioner)


BatchNormalization = scoped_class(__name__, normalization.BatchNormalization, _WholeStatistics)


def batch_normalization(
    inputs: TensorLike,
    axis: int | Sequence[int] = -1,
    momentum: float = 0.99,
    epsilon: float = 0.001,
    center: bool = True,
    scale: bool = True,
    beta_initializer: Initializer = ZEROS,
    gamma_initializer: Initializer = ONES,
    moving_mean_initializer: Initializer = ZEROS,
    moving_variance_initializer: Initializer = ONES,
    beta_regularizer: Function | None = None,
    gamma_regularizer: Function | None = None,
    beta_constraint: Function | None = None,
    gamma_constraint: Function | None = None,
    training: bool | Tensor = False,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
    renorm: bool = False,
    renorm_clipping: Mapping[str, TensorLike] | None = None,
    renorm_momentum: float = 0.99,
    fused: bool | None = None,
    virtual_batch_size: int | None = None,
    adjustment: Function | None = None,
) -> Tensor:
    """Normalizes by the batch's mean and variance in training, and by their moving averages otherwise.

    The averages move only if the program runs the ops in `UPDATE_OPS`. Images take the fused op unless
    `fused` is False or an option rules it out, and then the average is of the unbiased variance.

    Args:
        inputs: The first axis is the batch.
        axis: That of the channels, which each get their own statistics.
        momentum: The decay of the moving averages.
        epsilon: Added to the variance.
        center: Add a learned `beta`.
        scale: Multiply by a learned `gamma`.
        beta_initializer, gamma_initializer, moving_mean_initializer, moving_variance_initializer: They give
            the first values.
        beta_regularizer, gamma_regularizer: Functions whose results join `REGULARIZATION_LOSSES`.
        beta_constraint, gamma_constraint: Functions that optimizers apply after each update.
        training: Whether to take the batch's statistics. It may be a tensor.
        trainable: Whether the variables join `TRAINABLE_VARIABLES`.
        name: The variables' scope. By default it is the function's name, made unique.
        reuse: Take the variables of an earlier layer of that name.
        renorm: Correct the batch's statistics towards the moving ones.
        renorm_clipping: Bounds on that correction, under "rmin", "rmax" and "dmax".
        renorm_momentum: The decay of its own averages.
        fused: Whether to take the fused op.
        virtual_batch_size: Normalize so many examples at a time.
        adjustment: A function of the shape, whose factor and offset are applied in training.
    """
    return call_new_layer(BatchNormalization, locals())
