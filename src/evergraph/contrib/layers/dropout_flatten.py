"""Layers without variables."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.contrib.framework.arg_scopes import add_arg_scope
from evergraph.contrib.layers.assembly import core_format
from evergraph.contrib.layers.utils import collect_named_outputs, last_dimension
from evergraph.graph import SparseTensor, Tensor, TensorLike, convert_to_tensor, dtypes, name_scope
from evergraph.layers import core
from evergraph.variables import variable_scope


@add_arg_scope
def dropout(
    inputs: TensorLike,
    keep_prob: TensorLike = 0.5,
    noise_shape: TensorLike = None,
    is_training: TensorLike = True,
    outputs_collections: Any = None,
    scope: Any = None,
    seed: int | None = None,
) -> Tensor:
    """Dropout, which unlike that of `tf.layers` is on unless told otherwise."""
    with variable_scope(scope, "Dropout", [inputs]) as scope:
        inputs = convert_to_tensor(inputs)
        layer = core.Dropout(1 - keep_prob, noise_shape, seed, name=scope.name, _scope=scope)
        outputs = layer.apply(inputs, training=is_training)
        return collect_named_outputs(outputs_collections, scope.name, outputs)


@add_arg_scope
def flatten(inputs: TensorLike, outputs_collections: Any = None, scope: Any = None) -> Tensor:
    """Join all axes but the first."""
    with name_scope(scope, "Flatten", [inputs]) as scope:
        return collect_named_outputs(outputs_collections, scope, core.flatten(convert_to_tensor(inputs)))


@add_arg_scope
def one_hot_encoding(
    labels: TensorLike,
    num_classes: TensorLike,
    on_value: TensorLike = 1.0,
    off_value: TensorLike = 0.0,
    outputs_collections: Any = None,
    scope: Any = None,
) -> Tensor:
    """A row for each label, with `on_value` at the label's place."""
    with name_scope(scope, "OneHotEncoding", [labels, num_classes]) as scope:
        labels = convert_to_tensor(labels)
        if labels.dtype == dtypes.int32:
            labels = ops.cast(labels, dtypes.int64, name="ToInt64")
        outputs = ops.one_hot(labels, num_classes, on_value, off_value)
        return collect_named_outputs(outputs_collections, scope, outputs)


@add_arg_scope
def softmax(logits: Tensor, scope: Any = None) -> Tensor:
    """Softmax over the last axis, whose size must be known."""
    with variable_scope(scope, "softmax", [logits]):
        rows = ops.reshape(logits, [-1, last_dimension(logits.shape, min_rank=2)])
        outputs = ops.reshape(ops.softmax(rows), ops.shape(logits))
        outputs.set_shape(logits.shape)
        return outputs


@add_arg_scope
def unit_norm(inputs: Tensor, dim: int, epsilon: float = 1e-7, scope: Any = None) -> Tensor:
    """Scale `inputs` to length 1 along the axis `dim`."""
    with variable_scope(scope, "UnitNorm", [inputs]):
        if inputs.rank is None:
            raise ValueError("The input rank must be known.")
        if not 0 <= dim < inputs.rank:
            raise ValueError(f"dim must be positive but smaller than the input rank {inputs.rank}: {dim}")
        lengths = ops.sqrt(epsilon + ops.reduce_sum(ops.square(inputs), dim, True))
        before, after = (
            [ops.ones([axes], dtypes.int32)] if axes else [] for axes in (dim, inputs.rank - 1 - dim)
        )
        copies = [*before, ops.strided_slice(ops.shape(inputs), [dim], [dim + 1]), *after]
        return ops.div(inputs, ops.tile(lengths, ops.concat(copies, 0)))


def poincare_normalize(
    x: TensorLike, axis: int | list[int] = 1, epsilon: float = 1e-5, name: str | None = None
) -> Tensor:
    """Shorten the vectors along `axis` that are longer than `1 - epsilon`, to fit the unit ball."""
    with name_scope(name, "poincare_normalize", [x]) as scope:
        x = convert_to_tensor(x, name="x")
        reciprocal_length = ops.rsqrt(ops.reduce_sum(ops.square(x), axis, True))
        return ops.multiply(x, ops.minimum((1 - epsilon) * reciprocal_length, 1.0), scope)


@add_arg_scope
def dense_to_sparse(
    tensor: TensorLike, eos_token: Any = 0, outputs_collections: Any = None, scope: Any = None
) -> SparseTensor:
    """The elements that are not `eos_token`."""
    with variable_scope(scope, "dense_to_sparse", [tensor]) as scope:
        tensor = convert_to_tensor(tensor)
        indices = ops.where(ops.not_equal(tensor, ops.constant(eos_token, tensor.dtype)))
        values = ops.gather_nd(tensor, indices)
        outputs = SparseTensor(indices, values, ops.shape(tensor, out_type=dtypes.int64))
        return collect_named_outputs(outputs_collections, scope.name, outputs)


@add_arg_scope
def images_to_sequence(
    inputs: TensorLike, data_format: str = "NHWC", outputs_collections: Any = None, scope: Any = None
) -> Tensor:
    """Each row of each image as a sequence: the shape is [width, images * height, channels]."""
    is_last = core_format(data_format, "NCHW", "NHWC") == "channels_last"
    with name_scope(scope, "ImagesToSequence", [inputs]) as scope:
        columns = ops.transpose(inputs, [2, 0, 1, 3] if is_last else [3, 0, 2, 1])
        width, _, _, channels = columns.shape.as_list()
        return collect_named_outputs(outputs_collections, scope, ops.reshape(columns, [width, -1, channels]))


@add_arg_scope
def sequence_to_images(
    inputs: TensorLike,
    height: int,
    output_data_format: str = "channels_last",
    outputs_collections: Any = None,
    scope: Any = None,
) -> Tensor:
    """The inverse of `images_to_sequence`."""
    with name_scope(scope, "SequenceToImages", [inputs]) as scope:
        width, _, channels = convert_to_tensor(inputs).shape.as_list()
        order = [1, 3, 2, 0] if output_data_format == "channels_first" else [1, 2, 0, 3]
        outputs = ops.transpose(ops.reshape(inputs, [width, -1, height, channels]), order)
        return collect_named_outputs(outputs_collections, scope, outputs)


def scale_gradient(inputs: TensorLike, gradient_multiplier: TensorLike) -> Tensor:
    """`inputs`, with its gradient multiplied."""
    held = ops.stop_gradient(inputs)
    return held + (inputs - held) * ops.stop_gradient(gradient_multiplier)
