"""The exponential, logarithm and square root of a matrix."""

from __future__ import annotations

import math

import numpy as np

from evergraph import ops
from evergraph.graph import Operation, Tensor, TensorLike, apply_op, convert_to_tensor, dtypes, name_scope
from evergraph.ops.core import PURE, UNDEFINED, define_op
from evergraph.ops.linalg.matrices import (
    check_square,
    identity_like,
    map_matrices,
    square_shape,
)
from evergraph.ops.linalg.solvers import matrix_solve


def _pade_exponential(x: Tensor, order: int) -> Tensor:
    """The diagonal Padé approximant, whose two polynomials differ only in the sign of their odd terms."""
    weights = [math.comb(order, k) / math.perm(2 * order, k) for k in range(order + 1)]
    identity, square = identity_like(x), ops.matmul(x, x)
    power = square
    even, odd = weights[0] * identity + weights[2] * square, weights[1] * identity + weights[3] * square
    for k in range(4, order, 2):
        power = ops.matmul(power, square)
        even, odd = even + weights[k] * power, odd + weights[k + 1] * power
    odd = ops.matmul(x, odd)
    return matrix_solve(even - odd, even + odd)


def expm(input: TensorLike, name: str | None = None) -> Tensor:
    """The matrix exponential, by scaling, a Padé approximant, and squaring."""
    with name_scope(name, "matrix_exponential", [input]):
        x = convert_to_tensor(input, name="input")
        if not (x.dtype.is_floating or x.dtype.is_complex):
            raise ValueError(f"tf.linalg.expm does not support matrices of type {x.dtype.name}")
        # Each order is accurate to rounding for a 1-norm of up to 2.
        order = 11 if x.dtype.real_dtype.base_dtype == dtypes.float64 else 7
        norm = ops.reduce_max(ops.reduce_sum(ops.abs(x), -2, keepdims=True), -1, keepdims=True)
        norm = ops.where(ops.is_finite(norm), ops.maximum(norm, 2), ops.ones_like(norm))
        halvings = ops.stop_gradient(ops.maximum(ops.ceil(ops.log(norm) / math.log(2)) - 1, 0))
        most = ops.reduce_max(halvings)
        _, result = ops.while_loop(
            lambda done, _: done < most,
            lambda done, y: (done + 1, _square_where(done < halvings, y)),
            (ops.constant(0, halvings.dtype), _pade_exponential(x * ops.cast(2**-halvings, x.dtype), order)),
        )
        result.set_shape(x.shape)
        return result


def _square_where(condition: Tensor, y: Tensor) -> Tensor:
    result = ops.where_v2(condition, ops.matmul(y, y), y)
    result.set_shape(y.shape)
    return result


@define_op("MatrixLogarithm", shape=square_shape, gradient=UNDEFINED, effects=PURE)
def _logarithm_kernel(x: np.ndarray) -> np.ndarray:
    from scipy import linalg

    check_square(x)
    return map_matrices(linalg.logm, x.astype(np.complex128)).astype(x.dtype)


def logm(input: TensorLike, name: str | None = None) -> Tensor:
    """The principal logarithm of complex matrices."""
    return apply_op("MatrixLogarithm", [input], name=name)


def _kronecker(a: Tensor, b: Tensor) -> Tensor:
    shape = ops.shape(a)
    m, n = shape[-1], ops.shape(b)[-1]
    batch = ops.slice(shape, [0], [ops.size(shape) - 2])
    outer = ops.reshape(a, ops.concat([batch, [m], [1], [m], [1]], 0))
    inner = ops.reshape(b, ops.concat([batch, [1], [n], [1], [n]], 0))
    side = m * n
    return ops.reshape(outer * inner, ops.concat([batch, [side], [side]], 0))


def _square_root_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    """Solve `R X + X R == grad`, with R the root's adjoint, as one system in all the entries of X."""
    root = ops.conj(op.outputs[0])
    shape = ops.shape(root)
    side, count = shape[-1], ops.reduce_prod(shape[0:-2])
    identity = ops.reshape(ops.tile(ops.reshape(ops.eye(side, dtype=root.dtype), [-1]), [count]), shape)
    system = _kronecker(identity, ops.matrix_transpose(root)) + _kronecker(root, identity)
    column = ops.concat([ops.slice(shape, [0], [ops.size(shape) - 2]), [side * side], [1]], 0)
    solution = matrix_solve(system, ops.reshape(ops.matrix_transpose(grad), column))
    return [ops.matrix_transpose(ops.reshape(solution, shape))]


@define_op("MatrixSquareRoot", shape=square_shape, gradient=_square_root_gradient, effects=PURE)
def _square_root_kernel(x: np.ndarray) -> np.ndarray:
    from scipy import linalg

    def root(matrix: np.ndarray) -> np.ndarray:
        result = linalg.sqrtm(matrix)
        if np.iscomplexobj(matrix):
            return result
        is_real = np.abs(result.imag).max() <= 1e-8 * np.abs(result).max()
        return result.real if is_real else np.full_like(matrix, np.nan)

    check_square(x)
    return map_matrices(root, x.astype(np.promote_types(x.dtype, np.float64))).astype(x.dtype)


def matrix_square_root(input: TensorLike, name: str | None = None) -> Tensor:
    """The principal square root. A real matrix that has no real root gives NaN."""
    return apply_op("MatrixSquareRoot", [input], name=name)
