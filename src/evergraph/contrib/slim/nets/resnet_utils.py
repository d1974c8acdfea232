"""The parts from which residual networks are built."""

from __future__ import annotations

import collections
from collections.abc import Iterable
from typing import Any

from evergraph import ops
from evergraph.contrib.framework.arg_scopes import ArgScope, add_arg_scope, arg_scope
from evergraph.contrib.layers.batch_normalization import batch_norm
from evergraph.contrib.layers.convolutions import convolution2d as conv2d
from evergraph.contrib.layers.initializers import variance_scaling_initializer
from evergraph.contrib.layers.pooling import max_pool2d
from evergraph.contrib.layers.regularizers import l2_regularizer
from evergraph.contrib.layers.utils import collect_named_outputs
from evergraph.graph import GraphKeys, Tensor
from evergraph.variables import variable_scope

# `args` has the keywords of `unit_fn` for each unit.
Block = collections.namedtuple("Block", "scope unit_fn args")


def subsample(inputs: Tensor, factor: int, scope: Any = None) -> Tensor:
    """Every `factor`-th row and column."""
    return inputs if factor == 1 else max_pool2d(inputs, 1, stride=factor, scope=scope)


def conv2d_same(
    inputs: Tensor, num_outputs: int, kernel_size: int, stride: int, rate: int = 1, scope: Any = None
) -> Tensor:
    """A convolution whose padding, unlike SAME's, does not depend on the size of the input."""
    if stride > 1:
        total = (kernel_size - 1) * rate
        sides = [total // 2, total - total // 2]
        inputs = ops.pad(inputs, [[0, 0], sides, sides, [0, 0]])
    padding = "VALID" if stride > 1 else "SAME"
    return conv2d(inputs, num_outputs, kernel_size, stride=stride, rate=rate, padding=padding, scope=scope)


@add_arg_scope
def stack_blocks_dense(
    net: Tensor, blocks: Iterable[Block], output_stride: float | None = None, outputs_collections: Any = None
) -> Tensor:
    """Apply the blocks. Once `output_stride` is reached, further strides become dilation."""
    reached = rate = 1
    for block in blocks:
        with variable_scope(block.scope, "block", [net]) as scope:
            for number, unit in enumerate(block.args, 1):
                stride = unit.get("stride", 1)
                with variable_scope(f"unit_{number}", values=[net]):
                    if reached == output_stride:
                        net, rate = block.unit_fn(net, rate=rate, **unit | {"stride": 1}), rate * stride
                    else:
                        net, reached = block.unit_fn(net, rate=1, **unit), reached * stride
            net = collect_named_outputs(outputs_collections, scope.name, net)
    if output_stride not in (None, reached):
        raise ValueError(f"The target output_stride cannot be reached: the blocks' strides give {reached}.")
    return net


def resnet_arg_scope(
    weight_decay: float = 0.0001,
    batch_norm_decay: float = 0.997,
    batch_norm_epsilon: float = 1e-5,
    batch_norm_scale: bool = True,
) -> ArgScope:
    """The `arg_scope` with which the networks were trained."""
    normalizing = {"decay": batch_norm_decay, "epsilon": batch_norm_epsilon, "scale": batch_norm_scale}
    options = normalizing | {"updates_collections": GraphKeys.UPDATE_OPS}
    with (
        arg_scope(
            [conv2d],
            weights_regularizer=l2_regularizer(weight_decay),
            weights_initializer=variance_scaling_initializer(),
            activation_fn=ops.relu,
            normalizer_fn=batch_norm,
            normalizer_params=options,
        ),
        arg_scope([batch_norm], **options),
        arg_scope([max_pool2d], padding="SAME") as scope,
    ):
        return scope
