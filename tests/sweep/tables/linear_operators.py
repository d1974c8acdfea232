"""The LinearOperator classes: each row takes one kind of operator through all of its methods."""

import numpy as np
import tensorflow as tf

from tests.sweep import positive, spd, sweep

la = tf.linalg


def methods(make):
    def call(x, *parts):
        operator = make(*parts)
        results = [
            operator.to_dense(),
            operator.matmul(x),
            operator.matmul(la.adjoint(x), adjoint=True, adjoint_arg=True),
            operator.matvec(x[:, 0]),
            operator.H.matmul(operator).to_dense(),
            operator.diag_part(),
            operator.trace(),
            operator.shape_tensor(),
        ]
        if operator.is_non_singular is not False:
            results += [
                operator.solve(x),
                operator.solvevec(x[:, 0], adjoint=True),
                operator.inverse().to_dense(),
                operator.determinant(),
                operator.log_abs_determinant(),
            ]
        if operator.is_positive_definite and operator.is_self_adjoint:
            results.append(operator.cholesky().to_dense())
        # One vector, since 1.15.5 and evergraph each know static sizes here that the other does not.
        flat = tf.concat([tf.reshape(tf.cast(result, x.dtype), [-1]) for result in results], 0)
        return tf.placeholder_with_default(flat, None)

    return call


def row(name, make, *parts, dtypes=("float64",)):
    sweep(name, methods(make), [([4, 2],) + parts], dtypes=dtypes, ops=False, gradients=0)


def full(matrix):
    return la.LinearOperatorFullMatrix(matrix, is_self_adjoint=True, is_positive_definite=True)


def triangular(matrix):
    return la.LinearOperatorLowerTriangular(matrix + 4 * np.eye(matrix.shape.as_list()[-1]))


def diagonal(entries):
    return la.LinearOperatorDiag(entries, is_positive_definite=True)


row("full", full, spd([2, 4, 4]))
row("triangular", triangular, [2, 4, 4])
row("toeplitz", la.LinearOperatorToeplitz, [2, 4], [2, 4])
row("diag", diagonal, positive([2, 4]))
row("diag_complex", la.LinearOperatorDiag, [2, 4], dtypes=["complex128"])
row("identity", lambda: la.LinearOperatorIdentity(4, [2], tf.float64))
row("scaled_identity", lambda scale: la.LinearOperatorScaledIdentity(4, scale), positive([2]))
row("zeros", lambda: la.LinearOperatorZeros(4, dtype=tf.float64))
row("householder", la.LinearOperatorHouseholder, [4])
row("adjoint", lambda a: la.LinearOperatorAdjoint(triangular(a)), [2, 4, 4])
row("inversion", lambda a: la.LinearOperatorInversion(triangular(a)), [2, 4, 4])
row(
    "composition",
    lambda a, b: la.LinearOperatorComposition([triangular(a), diagonal(b)]),
    [2, 4, 4],
    positive([4]),
)
row(
    "low_rank_update",
    lambda a, u, d, v: la.LinearOperatorLowRankUpdate(diagonal(a), u, d, v),
    positive([4]),
    [2, 4, 2],
    positive([2]),
    [2, 4, 2],
)
row(
    "block_diag",
    lambda a, b: la.LinearOperatorBlockDiag([full(a), diagonal(b)]),
    spd([2, 3, 3]),
    positive([2, 1]),
)
row("kronecker", lambda a, b: la.LinearOperatorKronecker([triangular(a), full(b)]), [2, 2, 2], spd([2, 2, 2]))
row("circulant", la.LinearOperatorCirculant, [2, 4], dtypes=["complex64"])
row("circulant_2d", la.LinearOperatorCirculant2D, [3, 2, 2], dtypes=["complex64"])
row("circulant_3d", la.LinearOperatorCirculant3D, [2, 1, 2], dtypes=["complex64"])
