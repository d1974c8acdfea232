"""Normalizing by given statistics, by length, and by the neighbouring channels."""

from __future__ import annotations

import torch
import torch.nn.functional as F

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    name_scope,
    renamed,
)
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    define_op,
    merged_shape,
    require,
    shape_of_input,
    with_rank,
)


def l2_normalize(
    x: TensorLike,
    axis: TensorLike = None,
    epsilon: TensorLike = 1e-12,
    name: str | None = None,
    dim: TensorLike = None,
) -> Tensor:
    """Scale to unit length along `axis`. `epsilon` bounds the squared length from below."""
    axis = renamed("axis", axis, "dim", dim)
    with name_scope(name, "l2_normalize", [x]) as scope:
        x = convert_to_tensor(x, name="x")
        squared_length = ops.reduce_sum(ops.square(x), axis, keepdims=True)
        return ops.multiply(x, ops.rsqrt(ops.maximum(squared_length, epsilon)), name=scope)


def batch_normalization(
    x: TensorLike,
    mean: TensorLike,
    variance: TensorLike,
    offset: TensorLike,
    scale: TensorLike,
    variance_epsilon: TensorLike,
    name: str | None = None,
) -> Tensor:
    """`scale * (x - mean) / sqrt(variance + epsilon) + offset`. Scale and offset may be None."""
    with name_scope(name, "batchnorm", [x, mean, variance, scale, offset]):
        gain = ops.rsqrt(variance + variance_epsilon)
        if scale is not None:
            gain *= scale
        scaled = x * ops.cast(gain, x.dtype)
        return scaled + ops.cast(-mean * gain if offset is None else offset - mean * gain, x.dtype)


def batch_norm_with_global_normalization(
    t: TensorLike = None,
    m: TensorLike = None,
    v: TensorLike = None,
    beta: TensorLike = None,
    gamma: TensorLike = None,
    variance_epsilon: TensorLike = None,
    scale_after_normalization: bool | None = None,
    name: str | None = None,
    input: TensorLike = None,
    mean: TensorLike = None,
    variance: TensorLike = None,
) -> Tensor:
    """The oldest spelling of `batch_normalization`."""
    t, m, v = (
        renamed("input", input, "t", t),
        renamed("mean", mean, "m", m),
        renamed("variance", variance, "v", v),
    )
    return batch_normalization(
        t, m, v, beta, gamma if scale_after_normalization else None, variance_epsilon, name
    )


def _global_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, mean, variance, _, gamma = op.inputs
    attrs = {name: op.attrs[name] for name in ("variance_epsilon", "scale_after_normalization")}
    return list(apply_op("BatchNormWithGlobalNormalizationGrad", [x, mean, variance, gamma, grad], **attrs))


@define_op(
    "BatchNormWithGlobalNormalization", shape=shape_of_input(0), gradient=_global_gradient, effects=PURE
)
def _global_kernel(
    x: torch.Tensor,
    mean: torch.Tensor,
    variance: torch.Tensor,
    beta: torch.Tensor,
    gamma: torch.Tensor,
    *,
    variance_epsilon: float,
    scale_after_normalization: bool,
) -> torch.Tensor:
    gain = (variance + variance_epsilon).rsqrt()
    return torch.addcmul(beta, x - mean, gain * gamma if scale_after_normalization else gain)


def _global_grad_shape(op: Operation) -> list[Dims]:
    return [op.inputs[0].dims, *[op.inputs[1].dims] * 4]


@define_op("BatchNormWithGlobalNormalizationGrad", shape=_global_grad_shape, gradient=UNDEFINED, effects=PURE)
def _global_grad_kernel(
    x: torch.Tensor,
    mean: torch.Tensor,
    variance: torch.Tensor,
    gamma: torch.Tensor,
    grad: torch.Tensor,
    *,
    variance_epsilon: float,
    scale_after_normalization: bool,
) -> tuple[torch.Tensor, ...]:
    inverse = (variance + variance_epsilon).rsqrt()
    gain = inverse * gamma if scale_after_normalization else inverse
    to_beta, moment = grad.sum((0, 1, 2)), (grad * (x - mean)).sum((0, 1, 2))
    to_gamma = moment * inverse if scale_after_normalization else torch.zeros_like(gamma)
    return grad * gain, -to_beta * gain, -0.5 * moment * gain * inverse.square(), to_beta, to_gamma


def _sum_nearby_channels(x: torch.Tensor, radius: int) -> torch.Tensor:
    require(x.ndim == 4, "input must be 4-dimensional, got {}", x.shape)
    depth = x.shape[-1]
    if depth > 256:
        return F.pad(x, (radius, radius)).unfold(-1, 2 * radius + 1, 1).sum(-1)
    # For few channels, a product with a band matrix is several times faster than a sliding sum.
    return x @ x.new_ones(depth, depth).triu_(-radius).tril_(radius)


def _raise_in_place(x: torch.Tensor, exponent: float) -> torch.Tensor:
    # Torch has quick kernels for these two exponents; its general one takes twice as long as exp and log.
    return x.pow_(exponent) if exponent in (-0.5, -1) else x.log_().mul_(exponent).exp_()


def _lrn_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    attrs = {name: op.attrs[name] for name in ("depth_radius", "bias", "alpha", "beta")}
    return [apply_op("LRNGrad", [grad, op.inputs[0], op.outputs[0]], **attrs)]


@define_op("LRN", shape=lambda op: with_rank(op.inputs[0].dims, 4), gradient=_lrn_gradient, effects=PURE)
def _lrn_kernel(
    x: torch.Tensor, *, depth_radius: int, bias: float, alpha: float, beta: float
) -> torch.Tensor:
    norm = _sum_nearby_channels(x.square(), depth_radius).mul_(alpha).add_(bias)
    return _raise_in_place(norm, -beta).mul_(x)


@define_op("LRNGrad", shape=merged_shape, gradient=UNDEFINED, effects=PURE)
def _lrn_grad_kernel(
    grad: torch.Tensor,
    x: torch.Tensor,
    y: torch.Tensor,
    *,
    depth_radius: int,
    bias: float,
    alpha: float,
    beta: float,
) -> torch.Tensor:
    norm = _sum_nearby_channels(x.square(), depth_radius).mul_(alpha).add_(bias)
    through_norm = _sum_nearby_channels((grad * y).div_(norm), depth_radius)
    return _raise_in_place(norm, -beta).mul_(grad).addcmul_(x, through_norm, value=-2 * alpha * beta)


def local_response_normalization(
    input: TensorLike,
    depth_radius: int = 5,
    bias: float = 1,
    alpha: float = 1,
    beta: float = 0.5,
    name: str | None = None,
) -> Tensor:
    """Divide by `(bias + alpha * s) ** beta`, where `s` sums the squares of nearby channels."""
    return apply_op("LRN", [input], name=name, depth_radius=depth_radius, bias=bias, alpha=alpha, beta=beta)
