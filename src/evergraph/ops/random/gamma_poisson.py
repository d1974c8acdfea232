"""Gamma and Poisson samples, by rejection, with all outputs drawn side by side."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from evergraph import ops
from evergraph.graph import (
    Dims,
    DType,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Effect,
    Ints,
    KernelContext,
    broadcast_shape,
    define_op,
)
from evergraph.ops.random import variates
from evergraph.ops.random.philox import Philox
from evergraph.ops.random.seeds import op_stream, seed_attrs
from evergraph.ops.random.uniform_normal import requested_shape, sample_count, shape_tensor

_SMALL_POISSON_RATE = 10


class _Lanes:
    """A private part of the stream for each output. Draws take the indices of the lanes to serve.

    A block gives two float64 values. The second is used first, and the first is kept for the
    lane's next draw of the same kind.
    """

    def __init__(self, start: Philox, count: int) -> None:
        self._start = start
        self._offsets = np.arange(count) * variates.RESERVED_PER_OUTPUT
        self._spare_uniforms, self._spare_normals = np.full((2, count), np.nan)

    def uniform(self, lanes: np.ndarray) -> np.ndarray:
        return self._draw(lanes, self._spare_uniforms, variates.unit_floats)

    def normal(self, lanes: np.ndarray) -> np.ndarray:
        return self._draw(lanes, self._spare_normals, variates.normal_floats)

    def _draw(
        self,
        lanes: np.ndarray,
        spares: np.ndarray,
        convert: Callable[[np.ndarray, DType], np.ndarray],
    ) -> np.ndarray:
        values: np.ndarray = spares[lanes]
        spares[lanes] = np.nan
        empty = np.isnan(values)
        pairs = convert(self._start.blocks_at(self._offsets[lanes[empty]]), dtypes.float64)
        self._offsets[lanes[empty]] += 1
        spares[lanes[empty]], values[empty] = pairs.T
        return values


def _gamma(source: _Lanes, alpha: np.ndarray) -> np.ndarray:
    """Marsaglia and Tsang's method (2000). A negative `alpha` gives NaN."""
    samples = np.full(alpha.shape, np.nan)
    exponential = np.flatnonzero(alpha == 1)
    samples[exponential] = -np.log(1 - source.uniform(exponential))

    d = alpha + np.where(alpha < 1, 2 / 3, -1 / 3)
    pending = (alpha >= 0) & (alpha != 1) & np.isfinite(alpha)
    while (lanes := np.flatnonzero(pending)).size:
        x = source.normal(lanes)
        v = (1 + x / (3 * np.sqrt(d[lanes]))) ** 3
        lanes, x, v = lanes[v > 0], x[v > 0], v[v > 0]
        u = source.uniform(lanes)
        accepted = (u < 1 - 0.0331 * x**4) | (np.log(u) < x**2 / 2 + d[lanes] * (1 - v + np.log(v)))
        samples[lanes] = d[lanes] * v
        pending[lanes[accepted]] = False

    boosted = np.flatnonzero(alpha < 1)
    samples[boosted] *= source.uniform(boosted) ** (1 / alpha[boosted])
    return samples


def _poisson(source: _Lanes, rates: np.ndarray) -> np.ndarray:
    """Knuth's product for small rates, and Hörmann's transformed rejection (1993) for the rest."""
    from scipy.special import gammaln

    counts = np.where(np.isfinite(rates), 0.0, rates)
    products = np.ones(rates.shape)
    lanes = np.flatnonzero(rates < _SMALL_POISSON_RATE)
    while lanes.size:
        products[lanes] *= source.uniform(lanes)
        lanes = lanes[products[lanes] > np.exp(-rates[lanes])]
        counts[lanes] += 1

    lanes = np.flatnonzero((rates >= _SMALL_POISSON_RATE) & np.isfinite(rates))
    while lanes.size:
        rate = rates[lanes]
        b = 0.931 + 2.53 * np.sqrt(rate)
        a = -0.059 + 0.02483 * b
        u, v = source.uniform(lanes) - 0.5, source.uniform(lanes)
        margin = 0.5 - np.abs(u)
        counts[lanes] = k = np.floor((2 * a / margin + b) * u + rate + 0.43)
        surely_in = (margin >= 0.07) & (v <= 0.9277 - 3.6224 / (b - 2))
        surely_out = (k < 0) | ((margin < 0.013) & (v > margin))
        height = np.log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / margin**2 + b))
        under_density = height <= k * np.log(rate) - rate - gammaln(k + 1)
        lanes = lanes[~(surely_in | (under_density & ~surely_out))]
    return counts


def _samples_shape(op: Operation) -> Dims:
    leading, trailing = requested_shape(op), op.inputs[1].dims
    return None if leading is None or trailing is None else leading + trailing


def _kernel_for(
    sample: Callable[[_Lanes, np.ndarray], np.ndarray],
) -> Callable[..., np.ndarray]:
    def kernel(shape: Ints, parameters: np.ndarray, *, context: KernelContext) -> np.ndarray:
        count = sample_count(shape)
        # The stream runs through one parameter's samples before the next one's.
        by_lane = np.repeat(np.ravel(parameters).astype(np.float64), count)
        start = op_stream(context).reserve(by_lane.size * variates.RESERVED_PER_OUTPUT)
        with np.errstate(all="ignore"):
            samples = sample(_Lanes(start, by_lane.size), by_lane).reshape(parameters.size, count)
            samples = samples.T.astype(context.op.outputs[0].dtype.numpy, order="C")
        return samples.reshape((*shape, *parameters.shape))

    return kernel


def _gamma_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    shape, alpha = op.inputs
    count = ops.shape(shape)[0]
    aligned = ops.reshape(alpha, ops.concat([ops.ones([count], "int32"), ops.shape(alpha)], 0))
    return [
        None,
        ops.reduce_sum(grad * apply_op("RandomGammaGrad", [aligned, op.outputs[0]]), ops.range(count)),
    ]


define_op("RandomGamma", shape=_samples_shape, gradient=_gamma_gradient, effects=Effect.DRAWS)(
    _kernel_for(_gamma)
)
define_op("RandomPoissonV2", shape=_samples_shape, gradient=UNDEFINED, effects=Effect.DRAWS)(
    _kernel_for(_poisson)
)


@define_op("RandomGammaGrad", shape=broadcast_shape, gradient=UNDEFINED, effects=PURE)
def _gamma_slope_kernel(alpha: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """How a sample moves with `alpha` while its quantile stays (Figurnov et al., 2018)."""
    from scipy.special import gammainc, gammaincc
    from scipy.stats import gamma

    a, x = np.asarray(alpha, np.float64), np.asarray(sample, np.float64)
    step = 1e-5 * np.minimum(a, np.sqrt(np.abs(a)))
    with np.errstate(all="ignore"):
        # Differences in the nearer tail keep their precision.
        mass_lost = np.where(
            x < a,
            gammainc(a - step, x) - gammainc(a + step, x),
            gammaincc(a + step, x) - gammaincc(a - step, x),
        )
        slopes = mass_lost / (2 * step * gamma.pdf(x, a))
    return np.where(x == 0, 0, slopes).astype(sample.dtype)


def random_gamma(
    shape: TensorLike,
    alpha: TensorLike,
    beta: TensorLike = None,
    dtype: DType = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draw `shape` samples for each concentration `alpha` and rate `beta`, whose axes come last."""
    with name_scope(name, "random_gamma", [shape, alpha, beta]):
        shape = convert_to_tensor(shape, dtypes.int32, name="shape")
        alpha = convert_to_tensor(alpha, dtype, name="alpha")
        beta = convert_to_tensor(1 if beta is None else beta, dtype, name="beta")
        alpha = alpha + ops.zeros_like(beta)
        samples = apply_op("RandomGamma", [shape, alpha], **seed_attrs(seed))
        # A sample that underflows to zero would have no logarithm.
        return ops.maximum(np.finfo(alpha.dtype.numpy).tiny, samples / beta)


def random_poisson(
    lam: TensorLike,
    shape: TensorLike,
    dtype: DType = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draw `shape` counts for each rate in `lam`, whose axes come last."""
    with name_scope(name, "random_poisson", [lam, shape]):
        shape = shape_tensor(shape)
        return apply_op("RandomPoissonV2", [shape, lam], dtype=dtype, **seed_attrs(seed))
