"""Attention mechanisms, which weigh the steps of a memory by how well they answer a query."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import (
    Tensor,
    TensorLike,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    name_scope,
    nest,
)
from evergraph.keras.engine import base_layer
from evergraph.layers.core import Dense
from evergraph.layers.recurrent.sizes import zero_state_tensors
from evergraph.variables import get_variable, variable_scope
from evergraph.variables.initializers import Constant, Ones, Zeros


class AttentionMechanism:
    """What an `AttentionWrapper` calls: `mechanism(query, state)` gives `(alignments, next_state)`."""

    @property
    def alignments_size(self) -> Any:
        """The number of steps in the memory."""
        raise NotImplementedError(f"{type(self).__name__} must define alignments_size.")

    @property
    def state_size(self) -> Any:
        """The size of the state, without the batch axis."""
        raise NotImplementedError(f"{type(self).__name__} must define state_size.")


def prepare_memory(
    memory: Any,
    memory_sequence_length: Any = None,
    memory_mask: Any = None,
    check_inner_dims_defined: bool = True,
) -> Any:
    """The memory as tensors, with zeros past each row's length."""
    if memory_sequence_length is not None and memory_mask is not None:
        raise ValueError("memory_sequence_length and memory_mask can't be provided at same time.")
    memory = nest.map_structure(lambda each: convert_to_tensor(each, name="memory"), memory)
    tensors = nest.flatten(memory)
    for tensor in tensors:
        if check_inner_dims_defined and not tensor.shape[2:].is_fully_defined():
            raise ValueError(
                f"Expected memory {tensor.name} to have fully defined inner dims: {tensor.shape}"
            )
    if memory_sequence_length is not None:
        lengths = convert_to_tensor(memory_sequence_length, name="memory_sequence_length")
        mask = ops.sequence_mask(lengths, ops.shape(tensors[0])[1], tensors[0].dtype)
    elif memory_mask is not None:
        mask = ops.cast(memory_mask, tensors[0].dtype)
    else:
        return memory

    def masked(tensor: Tensor) -> Tensor:
        inner = ops.ones((ops.rank(tensor) if tensor.rank is None else tensor.rank) - 2, dtypes.int32)
        return tensor * ops.reshape(mask, ops.concat((ops.shape(mask), inner), 0))

    return nest.map_structure(masked, memory)


def mask_score(
    score: Tensor, memory_sequence_length: Any = None, memory_mask: Any = None, score_mask_value: Any = None
) -> Tensor:
    """The scores, with `score_mask_value` past each row's length, or where the mask is False."""
    if memory_mask is not None:
        return ops.where(memory_mask, score, score_mask_value * ops.ones_like(score))
    if memory_sequence_length is None:
        return score
    message = "All values in memory_sequence_length must be greater than zero."
    with control_dependencies([ops.assert_positive(memory_sequence_length, message=message)]):
        inside = ops.sequence_mask(memory_sequence_length, ops.shape(score)[1])
        return ops.where(inside, score, score_mask_value * ops.ones_like(score))


class BaseAttentionMechanism(AttentionMechanism):
    """A mechanism with `values`, the masked memory, and `keys`, which `memory_layer` makes from them."""

    def __init__(
        self,
        query_layer: Any,
        memory: Any,
        probability_fn: Callable[[Tensor, Any], Tensor],
        memory_sequence_length: Any = None,
        memory_layer: Any = None,
        check_inner_dims_defined: bool = True,
        score_mask_value: Any = None,
        custom_key_value_fn: Callable[[Any, Any], Any] | None = None,
        name: str | None = None,
    ) -> None:
        for label, layer in (("query_layer", query_layer), ("memory_layer", memory_layer)):
            if layer is not None and not isinstance(layer, base_layer.Layer):
                raise TypeError(f"{label} is not a Layer: {type(layer).__name__}")
        if not callable(probability_fn):
            raise TypeError(f"probability_fn must be callable, saw type: {type(probability_fn).__name__}")
        self._query_layer, self._memory_layer = query_layer, memory_layer
        self.dtype = None if memory_layer is None else memory_layer.dtype
        filler = -math.inf if score_mask_value is None else score_mask_value
        self._probability_fn = lambda score, state: probability_fn(
            mask_score(score, memory_sequence_length, None, filler), state
        )
        with name_scope(name, "BaseAttentionMechanismInit", nest.flatten(memory)):
            self._values = prepare_memory(memory, memory_sequence_length, None, check_inner_dims_defined)
            self._keys = self._values if memory_layer is None else memory_layer(self._values)
            if custom_key_value_fn is not None:
                self._keys, self._values = custom_key_value_fn(self._keys, self._values)
            self._batch_size, self._alignments_size = (
                self._keys.shape[axis].value or ops.shape(self._keys)[axis] for axis in (0, 1)
            )

    memory_layer = property(lambda self: self._memory_layer)
    query_layer = property(lambda self: self._query_layer)
    values = property(lambda self: self._values)
    keys = property(lambda self: self._keys)
    batch_size = property(lambda self: self._batch_size)
    alignments_size = state_size = property(lambda self: self._alignments_size)

    def initial_alignments(self, batch_size: Any, dtype: Any) -> Tensor:
        """The alignments before the first step: zeros."""
        return zero_state_tensors(self._alignments_size, batch_size, dtype)

    def initial_state(self, batch_size: Any, dtype: Any) -> Any:
        """The state before the first step, which is the initial alignments."""
        return self.initial_alignments(batch_size, dtype)


def luong_score(query: Tensor, keys: Tensor, scale: Any) -> Tensor:
    """Each key's dot product with the query, times `scale` unless that is None."""
    if query.shape[-1].value != keys.shape[-1].value:
        raise ValueError(
            f"Incompatible or unknown inner dimensions between query and keys: {query.shape} and "
            f"{keys.shape}. Set num_units to the size of the cell's output."
        )
    score = ops.squeeze(ops.matmul(ops.expand_dims(query, 1), keys, transpose_b=True), [1])
    return score if scale is None else scale * score


def bahdanau_score(
    processed_query: Tensor, keys: Tensor, attention_v: Any, attention_g: Any = None, attention_b: Any = None
) -> Tensor:
    """`v . tanh(key + query)`. With `g` and `b`, v is scaled to the length g, and b is added in the tanh."""
    query = ops.expand_dims(processed_query, 1)
    if attention_g is None or attention_b is None:
        return ops.reduce_sum(attention_v * ops.tanh(keys + query), [2])
    direction = attention_g * attention_v * ops.rsqrt(ops.reduce_sum(ops.square(attention_v)))
    return ops.reduce_sum(direction * ops.tanh(keys + query + attention_b), [2])


def multiplicative_score(query: Tensor, keys: Tensor, scale: bool) -> Tensor:
    """`luong_score` with its variable from the current scope."""
    return luong_score(query, keys, get_variable("attention_g", (), query.dtype, Ones) if scale else None)


def additive_score(query: Tensor, keys: Tensor, normalize: bool) -> Tensor:
    """`bahdanau_score` with its variables from the current scope."""
    units, dtype = keys.shape[-1].value, query.dtype
    weights = [get_variable("attention_v", [units], dtype)]
    if normalize:
        weights.append(get_variable("attention_g", (), dtype, Constant(math.sqrt(1 / units))))
        weights.append(get_variable("attention_b", [units], dtype, Zeros()))
    return bahdanau_score(query, keys, *weights)


def projection(name: str, units: int, dtype: Any) -> Any:
    """A dense layer without a bias."""
    return Dense(units, name=name, use_bias=False, dtype=dtype or dtypes.float32)


def _stateless(probability_fn: Callable[[Tensor], Tensor] | None) -> Callable[[Tensor, Any], Tensor]:
    return lambda score, _: (probability_fn or ops.softmax)(score)


class LuongAttention(BaseAttentionMechanism):
    """Multiplicative attention. The query must have `num_units` columns; `scale` learns a factor."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        scale: bool = False,
        probability_fn: Callable[[Tensor], Tensor] | None = None,
        score_mask_value: Any = None,
        dtype: Any = None,
        custom_key_value_fn: Callable[[Any, Any], Any] | None = None,
        name: str = "LuongAttention",
    ) -> None:
        super().__init__(
            None,
            memory,
            _stateless(probability_fn),
            memory_sequence_length,
            projection("memory_layer", num_units, dtype),
            score_mask_value=score_mask_value,
            custom_key_value_fn=custom_key_value_fn,
            name=name,
        )
        self._num_units, self._scale, self._name = num_units, scale, name

    def __call__(self, query: Tensor, state: Any) -> tuple[Tensor, Tensor]:
        with variable_scope(None, "luong_attention", [query]):
            score = multiplicative_score(query, self._keys, self._scale)
        alignments = self._probability_fn(score, state)
        return alignments, alignments


class BahdanauAttention(BaseAttentionMechanism):
    """Additive attention. `normalize` gives its vector weight normalization, and adds a bias."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        normalize: bool = False,
        probability_fn: Callable[[Tensor], Tensor] | None = None,
        score_mask_value: Any = None,
        dtype: Any = None,
        custom_key_value_fn: Callable[[Any, Any], Any] | None = None,
        name: str = "BahdanauAttention",
    ) -> None:
        super().__init__(
            projection("query_layer", num_units, dtype),
            memory,
            _stateless(probability_fn),
            memory_sequence_length,
            projection("memory_layer", num_units, dtype),
            score_mask_value=score_mask_value,
            custom_key_value_fn=custom_key_value_fn,
            name=name,
        )
        self._num_units, self._normalize, self._name = num_units, normalize, name

    def __call__(self, query: Tensor, state: Any) -> tuple[Tensor, Tensor]:
        with variable_scope(None, "bahdanau_attention", [query]):
            score = additive_score(self.query_layer(query), self._keys, self._normalize)
        alignments = self._probability_fn(score, state)
        return alignments, alignments


def hardmax(logits: TensorLike, name: str | None = None) -> Tensor:
    """A one-hot vector for the largest entry along the last axis."""
    with name_scope(name, "Hardmax", [logits]):
        logits = convert_to_tensor(logits, name="logits")
        depth = logits.shape[-1].value or ops.shape(logits)[-1]
        return ops.one_hot(ops.argmax(logits, -1), depth, dtype=logits.dtype)
