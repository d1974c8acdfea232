"""Monotonic attention (Raffel et al., 2017), which never moves back in the memory."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.contrib.seq2seq.attention import (
    BaseAttentionMechanism,
    additive_score,
    multiplicative_score,
    projection,
)
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes, name_scope
from evergraph.variables import get_variable, variable_scope


def safe_cumprod(x: TensorLike, *args: Any, **kwargs: Any) -> Tensor:
    """`cumprod` of values in [0, 1], through logarithms, so that zeros leave the gradient finite."""
    with name_scope(None, "SafeCumprod", [x]):
        x = convert_to_tensor(x, name="x")
        logs = ops.log(ops.clip_by_value(x, np.finfo(x.dtype.numpy).tiny, 1))
        return ops.exp(ops.cumsum(logs, *args, **kwargs))


def monotonic_attention(p_choose_i: TensorLike, previous_attention: TensorLike, mode: str) -> Tensor:
    """Where a scan stops that starts at the previous position and stops at step i with `p_choose_i`.

    `recursive` is exact; `parallel` is its quicker closed form; `hard` needs probabilities of 0 or 1.
    """
    stop = convert_to_tensor(p_choose_i, name="p_choose_i")
    previous = convert_to_tensor(previous_attention, name="previous_attention")
    if mode == "parallel":
        passed = safe_cumprod(1 - stop, axis=1, exclusive=True)
        return stop * passed * ops.cumsum(previous / ops.clip_by_value(passed, 1e-10, 1.0), axis=1)
    if mode == "hard":
        stop = stop * ops.cumsum(previous, axis=1)
        return stop * ops.cumprod(1 - stop, axis=1, exclusive=True)
    if mode == "recursive":
        going_on = ops.concat([ops.ones_like(stop[:, :1]), 1 - stop[:, :-1]], 1)
        steps = (ops.transpose(going_on), ops.transpose(previous))
        reached = ops.scan(lambda mass, step: step[0] * mass + step[1], steps, ops.zeros_like(previous[:, 0]))
        return stop * ops.transpose(reached)
    raise ValueError(f"mode must be 'recursive', 'parallel', or 'hard', not {mode!r}.")


def monotonic_probability(
    score: Tensor, previous_alignments: Tensor, sigmoid_noise: float, mode: str, seed: int | None = None
) -> Tensor:
    """The alignments for `score`. Noise before the sigmoid trains the choices to be clear."""
    if sigmoid_noise > 0:
        score = score + sigmoid_noise * ops.random_normal(ops.shape(score), dtype=score.dtype, seed=seed)
    stop = ops.cast(score > 0, score.dtype) if mode == "hard" else ops.sigmoid(score)
    return monotonic_attention(stop, previous_alignments, mode)


class BaseMonotonicAttentionMechanism(BaseAttentionMechanism):
    """A mechanism that starts with all its attention on the first step."""

    _score_bias_init: Any

    def initial_alignments(self, batch_size: Any, dtype: Any) -> Tensor:
        return ops.one_hot(ops.zeros((batch_size,), dtypes.int32), self._alignments_size, dtype=dtype)

    def _biased(self, score: Tensor) -> Tensor:
        return score + get_variable("attention_score_bias", None, score.dtype, self._score_bias_init)


class BahdanauMonotonicAttention(BaseMonotonicAttentionMechanism):
    """Monotonic attention with additive scores and a learned bias."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        normalize: bool = False,
        score_mask_value: Any = None,
        sigmoid_noise: float = 0.0,
        sigmoid_noise_seed: int | None = None,
        score_bias_init: float = 0.0,
        mode: str = "parallel",
        dtype: Any = None,
        name: str = "BahdanauMonotonicAttention",
    ) -> None:
        super().__init__(
            projection("query_layer", num_units, dtype),
            memory,
            functools.partial(
                monotonic_probability, sigmoid_noise=sigmoid_noise, mode=mode, seed=sigmoid_noise_seed
            ),
            memory_sequence_length,
            projection("memory_layer", num_units, dtype),
            score_mask_value=score_mask_value,
            name=name,
        )
        self._num_units, self._normalize, self._name = num_units, normalize, name
        self._score_bias_init = score_bias_init

    def __call__(self, query: Tensor, state: Any) -> tuple[Tensor, Tensor]:
        with variable_scope(None, "bahdanau_monotonic_attention", [query]):
            score = self._biased(additive_score(self.query_layer(query), self._keys, self._normalize))
        alignments = self._probability_fn(score, state)
        return alignments, alignments


class LuongMonotonicAttention(BaseMonotonicAttentionMechanism):
    """Monotonic attention with multiplicative scores and a learned bias."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        scale: bool = False,
        score_mask_value: Any = None,
        sigmoid_noise: float = 0.0,
        sigmoid_noise_seed: int | None = None,
        score_bias_init: float = 0.0,
        mode: str = "parallel",
        dtype: Any = None,
        name: str = "LuongMonotonicAttention",
    ) -> None:
        super().__init__(
            None,
            memory,
            functools.partial(
                monotonic_probability, sigmoid_noise=sigmoid_noise, mode=mode, seed=sigmoid_noise_seed
            ),
            memory_sequence_length,
            projection("memory_layer", num_units, dtype),
            score_mask_value=score_mask_value,
            name=name,
        )
        self._num_units, self._scale, self._name = num_units, scale, name
        self._score_bias_init = score_bias_init

    def __call__(self, query: Tensor, state: Any) -> tuple[Tensor, Tensor]:
        with variable_scope(None, "luong_monotonic_attention", [query]):
            score = self._biased(multiplicative_score(query, self._keys, self._scale))
        alignments = self._probability_fn(score, state)
        return alignments, alignments
