"""Fully connected layers, biases and embeddings."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.contrib.framework.arg_scopes import add_arg_scope
from evergraph.contrib.framework.variables import model_variable
from evergraph.contrib.layers.assembly import XAVIER, ZEROS, Weighted, activated, core_format
from evergraph.contrib.layers.dropout_flatten import dense_to_sparse
from evergraph.contrib.layers.utils import channel_dimension, get_variable_collections
from evergraph.graph import (
    GraphKeys,
    SparseTensor,
    Tensor,
    TensorLike,
    add_to_collections,
    convert_to_tensor,
    name_scope,
)
from evergraph.layers.core import Dense
from evergraph.variables import get_variable, variable_scope


@add_arg_scope
def fully_connected(
    inputs: TensorLike,
    num_outputs: int,
    activation_fn: Any = ops.relu,
    normalizer_fn: Any = None,
    normalizer_params: dict[str, Any] | None = None,
    weights_initializer: Any = XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    """A dense layer on the last axis, with ReLU unless told otherwise. A normalizer replaces the bias."""
    options = Weighted.among(locals())
    if not isinstance(num_outputs, numbers.Integral):
        raise ValueError(f"num_outputs type should be int, got {type(num_outputs).__name__}.")
    with options.open("fully_connected", inputs) as scope:
        return options.through(Dense, convert_to_tensor(inputs), scope, units=num_outputs)


linear = functools.partial(fully_connected, activation_fn=None)
relu = functools.partial(fully_connected, activation_fn=ops.relu)
relu6 = functools.partial(fully_connected, activation_fn=ops.relu6)
elu = functools.partial(fully_connected, activation_fn=ops.elu)


@add_arg_scope
def bias_add(
    inputs: TensorLike,
    activation_fn: Any = None,
    initializer: Any = ZEROS,
    regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
    scope: Any = None,
) -> Tensor:
    """Add a learned bias to each channel."""
    layout = core_format(data_format, "NCHW", "NHWC")
    with variable_scope(scope, "BiasAdd", [inputs], reuse=reuse) as scope:
        inputs = convert_to_tensor(inputs)
        biases = model_variable(
            "biases",
            shape=[channel_dimension(inputs.shape, layout)],
            dtype=inputs.dtype.base_dtype,
            initializer=initializer,
            regularizer=regularizer,
            trainable=trainable,
            collections=get_variable_collections(variables_collections, "biases"),
        )
        return activated(ops.bias_add(inputs, biases, data_format), activation_fn, outputs_collections, scope)


def embedding_lookup_unique(
    params: Any, ids: TensorLike, partition_strategy: str = "mod", name: str | None = None
) -> Tensor:
    """`embedding_lookup` that fetches each distinct row once."""
    with name_scope(name, "EmbeddingLookupUnique", [params, ids]):
        ids = convert_to_tensor(ids)
        shape = ops.shape(ids)
        distinct, positions = ops.unique(ops.reshape(ids, ops.reduce_prod(shape, keepdims=True)))
        rows = ops.embedding_lookup(params, distinct, partition_strategy)
        flat = ops.gather(rows, positions)
        outputs = ops.reshape(flat, ops.concat([shape, ops.shape(rows)[1:]], 0))
        outputs.set_shape(ids.shape.concatenate(rows.shape[1:]))
        return outputs


def embed_sequence(
    ids: TensorLike,
    vocab_size: int | None = None,
    embed_dim: int | None = None,
    unique: bool = False,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    scope: Any = None,
    reuse: Any = None,
) -> Tensor:
    """Replace each id by its row of a learned table."""
    if not (reuse or (vocab_size and embed_dim)):
        raise ValueError(
            f"Must specify vocab size and embedding dimension when not reusing: {vocab_size}, {embed_dim}"
        )
    with variable_scope(scope, "EmbedSequence", [ids], reuse=reuse):
        shape = [vocab_size, embed_dim] if vocab_size and embed_dim else None
        table = model_variable(
            "embeddings", shape=shape, initializer=initializer, regularizer=regularizer, trainable=trainable
        )
        return embedding_lookup_unique(table, ids) if unique else ops.embedding_lookup(table, ids)


def legacy_fully_connected(
    x: TensorLike,
    num_output_units: int,
    activation_fn: Callable[[Tensor], Tensor] | None = None,
    weight_init: Any = XAVIER,
    bias_init: Any = ZEROS,
    name: str | None = None,
    weight_collections: Sequence[str] | None = (GraphKeys.WEIGHTS,),
    bias_collections: Sequence[str] | None = (GraphKeys.BIASES,),
    output_collections: Sequence[str] | None = (GraphKeys.ACTIVATIONS,),
    trainable: bool = True,
    weight_regularizer: Callable[[Tensor], Tensor] | None = None,
    bias_regularizer: Callable[[Tensor], Tensor] | None = None,
) -> Tensor:
    """The first form of `fully_connected`, whose variables are "weights" and "bias"."""
    with variable_scope(name, "fully_connected", [x]):
        x = convert_to_tensor(x)
        if x.dims is None or len(x.dims) < 2 or x.dims[-1] is None:
            raise ValueError(f"x must have a rank of at least 2 and a known last size, got {x.shape}")

        def variable(
            key: str, shape: list[int], start: Any, penalty: Any, keys: Sequence[str] | None
        ) -> Tensor:
            collections = list({*(keys or ()), GraphKeys.GLOBAL_VARIABLES})
            return get_variable(key, shape, x.dtype.base_dtype, start, penalty, trainable, collections)

        weights = variable(
            "weights", [x.dims[-1], num_output_units], weight_init, weight_regularizer, weight_collections
        )
        y = ops.matmul(x, weights)
        if bias_init is not None:
            y = ops.bias_add(
                y, variable("bias", [num_output_units], bias_init, bias_regularizer, bias_collections)
            )
        y = activation_fn(y) if activation_fn else y
        add_to_collections({*(output_collections or ()), GraphKeys.ACTIVATIONS}, y)
        return y


legacy_linear = functools.partial(legacy_fully_connected, activation_fn=None)
legacy_relu = functools.partial(legacy_fully_connected, activation_fn=ops.relu)


def safe_embedding_lookup_sparse(
    embedding_weights: TensorLike,
    sparse_ids: SparseTensor,
    sparse_weights: SparseTensor | None = None,
    combiner: str | None = None,
    default_id: int | None = None,
    name: str | None = None,
    partition_strategy: str = "div",
    max_norm: TensorLike = None,
) -> Tensor:
    """That of `tf.nn`, where no `combiner` means the mean."""
    return ops.safe_embedding_lookup_sparse(
        embedding_weights,
        sparse_ids,
        sparse_weights,
        combiner or "mean",
        default_id,
        name,
        partition_strategy,
        max_norm,
    )


def bow_encoder(
    ids: TensorLike,
    vocab_size: int,
    embed_dim: int,
    sparse_lookup: bool = True,
    initializer: Any = None,
    regularizer: Callable[[Tensor], Tensor] | None = None,
    trainable: bool = True,
    scope: Any = None,
    reuse: bool | None = None,
) -> Tensor:
    """The mean embedding of each row of `ids`. With `sparse_lookup`, the id 0 is padding."""
    if not vocab_size or not embed_dim:
        raise ValueError("Must specify vocab size and embedding dimension")
    is_sparse = isinstance(ids, SparseTensor)
    if is_sparse and not sparse_lookup:
        raise TypeError(f"ids are expected to be dense Tensor, got: {ids}")
    with variable_scope(scope, "bow_encoder", [ids], reuse=reuse):
        table = model_variable(
            "embeddings",
            [vocab_size, embed_dim],
            initializer=initializer,
            regularizer=regularizer,
            trainable=trainable,
        )
        if not sparse_lookup:
            return ops.reduce_mean(ops.embedding_lookup(table, ids), 1)
        return safe_embedding_lookup_sparse([table], ids if is_sparse else dense_to_sparse(ids), default_id=0)
