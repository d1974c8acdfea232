"""Random choices among given things: shuffles, crops and classes drawn from logits."""

from __future__ import annotations

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    DType,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    merge_dims,
    name_scope,
)
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Effect,
    Ints,
    KernelContext,
    define_op,
    known_value,
    require,
    same_shape,
    to_torch,
    with_rank,
)
from evergraph.ops.random import variates
from evergraph.ops.random.philox import WORDS_PER_BLOCK, Philox
from evergraph.ops.random.seeds import op_stream, seed_attrs, unseeded_generator
from evergraph.ops.random.uniform_normal import random_uniform, stateless_start


@define_op("RandomShuffle", shape=same_shape, gradient=UNDEFINED, effects=Effect.DRAWS)
def _shuffle_kernel(value: torch.Tensor, *, context: KernelContext) -> torch.Tensor:
    if value.numel() <= 1 or len(value) == 1:
        return value
    size, stream = len(value), op_stream(context)
    if not stream.seeded:
        generator = unseeded_generator(value.device)
        return value[torch.randperm(size, generator=generator, device=value.device)]
    words = stream.reserve(-(-(size - 1) // WORDS_PER_BLOCK)).words(size - 1)
    order = list(range(size))
    for here, ahead in enumerate((words % np.arange(size, 1, -1)).tolist()):
        order[here], order[here + ahead] = order[here + ahead], order[here]
    return value[to_torch(np.array(order), value.device)]


def random_shuffle(value: TensorLike, seed: int | None = None, name: str | None = None) -> Tensor:
    """`value` with its first axis in random order."""
    return apply_op("RandomShuffle", [value], name=name, **seed_attrs(seed))


def random_crop(
    value: TensorLike, size: TensorLike, seed: int | None = None, name: str | None = None
) -> Tensor:
    """A slice of shape `size` at a random place. Give an axis its full size to keep all of it."""
    with name_scope(name, "random_crop", [value, size]) as scope:
        value = convert_to_tensor(value, name="value")
        size = convert_to_tensor(size, dtypes.int32, name="size")
        shape = ops.shape(value)
        complaint = ["Need value.shape >= size, got ", shape, size]
        fits = ops.Assert(ops.reduce_all(shape >= size), complaint, summarize=1000)
        with control_dependencies([fits]):
            shape = ops.identity(shape, name="control_dependency")
        places = shape - size + 1
        draws = random_uniform(ops.shape(shape), 0, dtypes.int32.max, dtypes.int32, seed)
        return ops.slice(value, draws % places, size, name=scope)


def _multinomial_shape(op: Operation) -> Dims:
    logits, num_samples, *seed = op.inputs
    with_rank(num_samples.dims, 0)
    if seed:
        merge_dims(seed[0].dims, (2,))
    batch = (with_rank(logits.dims, 2) or (None,))[0]
    count = known_value(num_samples)
    if count is not None and count < 0:
        raise ValueError(f"num_samples must be non-negative, but is {count}")
    return batch, None if count is None else int(count)


def _check_logits(logits: np.ndarray, num_samples: int) -> None:
    require(logits.ndim == 2, "logits should be a matrix, got shape {}", logits.shape)
    require(num_samples >= 0, "num_samples should be nonnegative, got {}", num_samples)
    require(logits.shape[1] > 0, "num_classes should be positive, got 0")


def _draw_classes(start: Philox, logits: np.ndarray, num_samples: int, dtype: DType) -> np.ndarray:
    """Invert each row's cumulative weights. With no finite logit, a row gives the class count."""
    rows = len(logits)
    scores = torch.from_numpy(logits.astype(np.float64, order="C")).nan_to_num_(-np.inf, -np.inf, -np.inf)
    peaks = scores.amax(1, keepdim=True).clamp_(min=np.finfo(np.float64).min)
    cumulative = scores.sub_(peaks).exp_().cumsum_(1)
    units = variates.uniform(start, rows * num_samples, dtypes.float64).reshape(rows, num_samples)
    classes = torch.searchsorted(cumulative, torch.from_numpy(units) * cumulative[:, -1:], right=True)
    return classes.numpy().astype(dtype.numpy, copy=False)


@define_op("Multinomial", shape=_multinomial_shape, gradient=None, effects=Effect.DRAWS)
def _multinomial_kernel(
    logits: np.ndarray, num_samples: int, *, output_dtype: DType, context: KernelContext
) -> np.ndarray:
    _check_logits(logits, num_samples)
    # Rows are rounded up to whole blocks, and each sample takes a float64: two words.
    words = len(logits) * (num_samples + -num_samples % WORDS_PER_BLOCK) * 2
    start = op_stream(context).reserve(words * variates.RESERVED_PER_OUTPUT)
    return _draw_classes(start, logits, num_samples, output_dtype)


@define_op("StatelessMultinomial", shape=_multinomial_shape, gradient=None, effects=PURE)
def _stateless_multinomial_kernel(
    logits: np.ndarray, num_samples: int, seed: Ints, *, output_dtype: DType
) -> np.ndarray:
    _check_logits(logits, num_samples)
    return _draw_classes(stateless_start(seed), logits, num_samples, output_dtype)


def categorical(
    logits: TensorLike,
    num_samples: TensorLike,
    dtype: DType | None = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draw `num_samples` class indices for each row of unnormalized log-probabilities."""
    with name_scope(name, "categorical", [logits]):
        logits = convert_to_tensor(logits, name="logits")
        attrs = seed_attrs(seed)
        return apply_op("Multinomial", [logits, num_samples], output_dtype=dtype, **attrs)


def multinomial(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: int | None = None,
    name: str | None = None,
    output_dtype: DType | None = None,
) -> Tensor:
    """The older spelling of `categorical`."""
    return categorical(logits, num_samples, output_dtype, seed, name or "multinomial")


def stateless_categorical(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: TensorLike,
    dtype: DType = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """Like `categorical`, but the same on every run for the same two-element `seed`."""
    with name_scope(name, "stateless_categorical", [logits, seed]):
        logits = convert_to_tensor(logits, name="logits")
        return apply_op("StatelessMultinomial", [logits, num_samples, seed], output_dtype=dtype)


def stateless_multinomial(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: TensorLike,
    output_dtype: DType = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """The older spelling of `stateless_categorical`."""
    name = name or "stateless_multinomial"
    return stateless_categorical(logits, num_samples, seed, output_dtype, name)
