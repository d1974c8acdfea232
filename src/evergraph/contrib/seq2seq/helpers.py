"""Helpers, which tell a `BasicDecoder` what it sampled, what to read next, and when to stop."""

from __future__ import annotations

import abc
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import (
    DType,
    Tensor,
    TensorLike,
    TensorShape,
    convert_to_tensor,
    dtypes,
    name_scope,
    nest,
)
from evergraph.layers.recurrent.sizes import transpose_batch_time


class Helper(abc.ABC):
    """The part of decoding that differs between training and inference."""

    @property
    @abc.abstractmethod
    def batch_size(self) -> Any:
        """The number of rows, as a scalar tensor."""

    @property
    @abc.abstractmethod
    def sample_ids_shape(self) -> Any:
        """The shape of one row's sample."""

    @property
    @abc.abstractmethod
    def sample_ids_dtype(self) -> Any:
        """The samples' dtype."""

    @abc.abstractmethod
    def initialize(self, name: str | None = None) -> Any:
        """`(finished, first_inputs)`."""

    @abc.abstractmethod
    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        """One sample for each row of `outputs`."""

    @abc.abstractmethod
    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None
    ) -> Any:
        """`(finished, next_inputs, next_state)`."""


class _StoredSizes(Helper):
    """A helper that keeps its sizes in attributes. By default, it samples one id for each row."""

    _batch_size: Any = None
    _sample_shape = TensorShape([])
    _sample_dtype: Any = dtypes.int32

    @property
    def batch_size(self) -> Any:
        if self._batch_size is None:
            raise ValueError("batch_size accessed before initialize was called")
        return self._batch_size

    sample_ids_shape = property(lambda self: self._sample_shape)
    sample_ids_dtype = property(lambda self: self._sample_dtype)

    def _none_finished(self) -> Tensor:
        return ops.tile([False], [self._batch_size])


def as_lookup(embedding: Any) -> Callable[[Tensor], Any]:
    """A function from ids to inputs, given one or a table."""
    return embedding if callable(embedding) else lambda ids: ops.embedding_lookup(embedding, ids)


def of_rank(rank: int, value: TensorLike, name: str, dtype: Any = None) -> Tensor:
    """`value` as a tensor, which must be known to be a scalar (rank 0) or a vector (rank 1)."""
    tensor = convert_to_tensor(value, dtype, name)
    if tensor.rank != rank:
        raise ValueError(f"{name} must be a {('scalar', 'vector')[rank]}, but its shape is {tensor.shape}")
    return tensor


def unstacked(inp: Tensor) -> Any:
    """A TensorArray of a time-major tensor's steps."""
    array = ops.TensorArray(inp.dtype, ops.shape(inp)[0], element_shape=inp.shape[1:])
    return array.unstack(inp)


def _time_major(inputs: Any, already: bool) -> Any:
    return inputs if already else nest.map_structure(transpose_batch_time, inputs)


def _sampled(sample_shape: TensorLike, draw: Callable[[Tensor], Tensor]) -> Tensor:
    """`draw(count)`, whose first axis runs over the samples, with that axis in `sample_shape`."""
    with name_scope("call_sampler"):
        sizes = convert_to_tensor(sample_shape, dtypes.int32, name="sample_shape")
        missing = ops.cast(ops.equal(ops.rank(sizes), 0), dtypes.int32)
        sizes = ops.reshape(sizes, ops.pad(ops.shape(sizes), [[missing, 0]], constant_values=1))
        samples = draw(ops.reduce_prod(sizes))
        return ops.reshape(samples, ops.concat([sizes, ops.shape(samples)[1:]], 0))


def _drawn_ids(logits: Tensor, seed: int | None) -> Tensor:
    classes, batch = ops.shape(logits)[-1], ops.shape(logits)[:-1]

    def draw(count: Tensor) -> Tensor:
        rows = logits if logits.rank == 2 else ops.reshape(logits, [-1, classes])
        ids = ops.transpose(ops.multinomial(rows, count, seed=seed, output_dtype=dtypes.int32))
        return ops.reshape(ids, ops.concat([[count], batch], 0))

    return _sampled((), draw)


class CustomHelper(_StoredSizes):
    """A helper made of three functions, one for each method."""

    def __init__(
        self,
        initialize_fn: Callable[[], Any],
        sample_fn: Callable[..., Any],
        next_inputs_fn: Callable[..., Any],
        sample_ids_shape: Any = None,
        sample_ids_dtype: Any = None,
    ) -> None:
        self._initialize_fn, self._sample_fn, self._next_inputs_fn = initialize_fn, sample_fn, next_inputs_fn
        self._sample_shape = TensorShape(sample_ids_shape or [])
        self._sample_dtype = sample_ids_dtype or dtypes.int32

    def initialize(self, name: str | None = None) -> Any:
        with name_scope(name, f"{type(self).__name__}Initialize"):
            finished, inputs = self._initialize_fn()
            if self._batch_size is None:
                self._batch_size = ops.size(finished)
        return finished, inputs

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        with name_scope(name, f"{type(self).__name__}Sample"):
            return self._sample_fn(time=time, outputs=outputs, state=state)

    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None
    ) -> Any:
        with name_scope(name, f"{type(self).__name__}NextInputs"):
            return self._next_inputs_fn(time=time, outputs=outputs, state=state, sample_ids=sample_ids)


class TrainingHelper(_StoredSizes):
    """Read the true inputs, whatever the decoder predicts. The samples are the logits' argmax."""

    def __init__(
        self, inputs: Any, sequence_length: TensorLike, time_major: bool = False, name: str | None = None
    ) -> None:
        with name_scope(name, "TrainingHelper", [inputs, sequence_length]):
            self._inputs = convert_to_tensor(inputs, name="inputs")
            steps = _time_major(self._inputs, time_major)
            self._input_tas = unstacked(steps)
            self._sequence_length = of_rank(1, sequence_length, "sequence_length")
            self._zero_inputs = ops.zeros_like(steps[0, :])
            self._batch_size = ops.size(sequence_length)

    inputs = property(lambda self: self._inputs)
    sequence_length = property(lambda self: self._sequence_length)

    def _read(self, time: Any, finished: Tensor) -> Any:
        return ops.cond(
            ops.reduce_all(finished), lambda: self._zero_inputs, lambda: self._input_tas.read(time)
        )

    def initialize(self, name: str | None = None) -> Any:
        with name_scope(name, "TrainingHelperInitialize"):
            finished = ops.equal(0, self._sequence_length)
            return finished, self._read(0, finished)

    def sample(self, time: Any, outputs: Any, name: str | None = None, **unused_kwargs: Any) -> Any:  # type: ignore[override]
        with name_scope(name, "TrainingHelperSample"):
            return ops.cast(ops.argmax(outputs, axis=-1), dtypes.int32)

    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: str | None = None
    ) -> Any:
        with name_scope(name, "TrainingHelperNextInputs"):
            later = time + 1
            finished = later >= self._sequence_length
            return finished, self._read(later, finished), state


class _ScheduledHelper(TrainingHelper):
    """A training helper that reads the decoder's own prediction with some probability."""

    def __init__(self, inputs: Any, sequence_length: Any, probability: Any, time_major: bool) -> None:
        self._sampling_probability = convert_to_tensor(probability, name="sampling_probability")
        if self._sampling_probability.rank not in (0, 1):
            shape = self._sampling_probability.shape
            raise ValueError(f"sampling_probability must be either a scalar or a vector. saw shape: {shape}")
        super().__init__(inputs, sequence_length, time_major)

    def _chosen_rows(self, seed: int | None, dtype: DType) -> Tensor:
        probability = self._sampling_probability
        each = ops.shape(probability)

        def draw(count: Tensor) -> Tensor:
            # A vector has one probability for each row, so it adds no axis.
            shape = ops.concat([[count], each[:0] if probability.rank else each], 0)
            units = ops.random_uniform(shape, dtype=probability.dtype, seed=seed)
            return ops.cast(ops.less(units, probability), dtype)

        return _sampled(self.batch_size, draw)


def _rows(mask: Tensor) -> Tensor:
    return ops.cast(ops.where(mask), dtypes.int32)


def _either(unchanged: Tensor, truth: Tensor, mixed: Callable[[], Tensor]) -> Tensor:
    inputs = ops.cond(unchanged, lambda: truth, mixed)
    inputs.set_shape(truth.shape)
    return inputs


def _interleaved(like: Tensor, *parts: tuple[Tensor, Tensor]) -> Tensor:
    """A tensor of the shape of `like`, from two pairs of row numbers and rows."""
    shape = ops.shape(like)
    first, second = (ops.scatter_nd(rows, values, shape) for rows, values in parts)
    return first + second


class ScheduledEmbeddingTrainingHelper(_ScheduledHelper):
    """Scheduled sampling of ids, which are then embedded. A row that reads the true input samples -1."""

    def __init__(
        self,
        inputs: Any,
        sequence_length: TensorLike,
        embedding: Any,
        sampling_probability: TensorLike,
        time_major: bool = False,
        seed: int | None = None,
        scheduling_seed: int | None = None,
        name: str | None = None,
    ) -> None:
        with name_scope(name, "ScheduledEmbeddingSamplingWrapper"):
            super().__init__(inputs, sequence_length, sampling_probability, time_major)
        self._embedding_fn, self._seed, self._scheduling_seed = as_lookup(embedding), seed, scheduling_seed

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:  # type: ignore[override]
        with name_scope(name, "ScheduledEmbeddingTrainingHelperSample"):
            chosen = self._chosen_rows(self._scheduling_seed, dtypes.bool)
            return ops.where(chosen, _drawn_ids(outputs, self._seed), ops.fill([self.batch_size], -1))

    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: str | None = None
    ) -> Any:
        with name_scope(name, "ScheduledEmbeddingTrainingHelperNextInputs"):
            finished, truth, state = super().next_inputs(time, outputs, state)

            def mixed() -> Tensor:
                replaced, kept = _rows(sample_ids > -1), _rows(sample_ids <= -1)
                ids, true = ops.gather_nd(sample_ids, replaced), ops.gather_nd(truth, kept)
                return _interleaved(truth, (replaced, self._embedding_fn(ids)), (kept, true))

            return finished, _either(ops.reduce_all(finished), truth, mixed), state


class ScheduledOutputTrainingHelper(_ScheduledHelper):
    """Scheduled sampling of the outputs themselves. The samples are 1 where a row reads its own output."""

    def __init__(
        self,
        inputs: Any,
        sequence_length: TensorLike,
        sampling_probability: TensorLike,
        time_major: bool = False,
        seed: int | None = None,
        next_inputs_fn: Callable[[Tensor], Any] | None = None,
        auxiliary_inputs: Any = None,
        name: str | None = None,
    ) -> None:
        self._seed, self._next_inputs_fn, self._auxiliary_input_tas = seed, next_inputs_fn, None
        with name_scope(name, "ScheduledOutputTrainingHelper"):
            if auxiliary_inputs is not None:
                auxiliary = convert_to_tensor(auxiliary_inputs, name="auxiliary_inputs")
                inputs = ops.concat([inputs, auxiliary], -1)
                self._auxiliary_input_tas = unstacked(_time_major(auxiliary, time_major))
            super().__init__(inputs, sequence_length, sampling_probability, time_major)

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:  # type: ignore[override]
        with name_scope(name, "ScheduledOutputTrainingHelperSample"):
            return self._chosen_rows(self._seed, dtypes.int32)

    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: str | None = None
    ) -> Any:
        def extended(own: Tensor, rows: Tensor | None = None) -> Tensor:
            if self._auxiliary_input_tas is None:
                return own
            auxiliary = self._auxiliary_input_tas.read(time + 1)
            return ops.concat([own, auxiliary if rows is None else ops.gather_nd(auxiliary, rows)], -1)

        def mixed() -> Tensor:
            if self._next_inputs_fn is None:
                return ops.where(chosen, extended(outputs), truth)
            replaced, kept = _rows(chosen), _rows(ops.logical_not(chosen))
            own, true = ops.gather_nd(outputs, replaced), ops.gather_nd(truth, kept)
            return _interleaved(
                truth, (replaced, extended(self._next_inputs_fn(own), replaced)), (kept, true)
            )

        with name_scope(name, "ScheduledOutputTrainingHelperNextInputs"):
            finished, truth, state = super().next_inputs(time, outputs, state)
            chosen = ops.cast(sample_ids, dtypes.bool)
            unchanged = ops.logical_or(ops.reduce_all(finished), ops.logical_not(ops.reduce_any(chosen)))
            return finished, _either(unchanged, truth, mixed), state


class GreedyEmbeddingHelper(_StoredSizes):
    """Read the embedding of the likeliest id, until that is `end_token`."""

    def __init__(self, embedding: Any, start_tokens: TensorLike, end_token: TensorLike) -> None:
        self._embedding_fn = as_lookup(embedding)
        self._start_tokens = of_rank(1, start_tokens, "start_tokens", dtypes.int32)
        self._end_token = of_rank(0, end_token, "end_token", dtypes.int32)
        self._batch_size = ops.size(start_tokens)
        self._start_inputs = self._embedding_fn(self._start_tokens)

    def initialize(self, name: str | None = None) -> Any:
        return self._none_finished(), self._start_inputs

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        if not isinstance(outputs, Tensor):
            raise TypeError(f"Expected outputs to be a single Tensor, got: {type(outputs)}")
        return self._pick(outputs)

    def _pick(self, logits: Tensor) -> Tensor:
        return ops.argmax(logits, axis=-1, output_type=dtypes.int32)

    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None
    ) -> Any:
        finished = ops.equal(sample_ids, self._end_token)
        inputs = ops.cond(
            ops.reduce_all(finished), lambda: self._start_inputs, lambda: self._embedding_fn(sample_ids)
        )
        return finished, inputs, state


class SampleEmbeddingHelper(GreedyEmbeddingHelper):
    """Read the embedding of an id drawn from the softmax. A higher temperature draws more evenly."""

    def __init__(
        self,
        embedding: Any,
        start_tokens: TensorLike,
        end_token: TensorLike,
        softmax_temperature: Any = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(embedding, start_tokens, end_token)
        self._softmax_temperature, self._seed = softmax_temperature, seed

    def _pick(self, logits: Tensor) -> Tensor:
        if self._softmax_temperature is not None:
            logits = logits / self._softmax_temperature
        return _drawn_ids(logits, self._seed)


class InferenceHelper(_StoredSizes):
    """Sample with `sample_fn(outputs)`, stop on `end_fn(samples)`, and read `next_inputs_fn(samples)`."""

    def __init__(
        self,
        sample_fn: Callable[[Any], Any],
        sample_shape: Any,
        sample_dtype: Any,
        start_inputs: TensorLike,
        end_fn: Callable[[Any], Any],
        next_inputs_fn: Callable[[Any], Any] | None = None,
    ) -> None:
        self._sample_fn, self._end_fn, self._next_inputs_fn = sample_fn, end_fn, next_inputs_fn
        self._sample_shape, self._sample_dtype = TensorShape(sample_shape), sample_dtype
        self._batch_size = ops.shape(start_inputs)[0]
        self._start_inputs = convert_to_tensor(start_inputs, name="start_inputs")

    def initialize(self, name: str | None = None) -> Any:
        return self._none_finished(), self._start_inputs

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        return self._sample_fn(outputs)

    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None
    ) -> Any:
        inputs = sample_ids if self._next_inputs_fn is None else self._next_inputs_fn(sample_ids)
        return self._end_fn(sample_ids), inputs, state
