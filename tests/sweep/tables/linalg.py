"""Linear algebra. Eigenvectors and singular vectors are compared without their signs."""

import numpy as np
import tensorflow as tf

from tests.sweep import between, given, raw, spd, sweep

DOUBLE = ["float64", "float32"]
BOTH = ["float64", "complex128"]
SINGULAR = given([[1, 2], [2, 4]])


def regular(function):
    """`function` on a first argument that is kept far from singular."""

    def call(matrix, *rest, **keywords):
        return function(matrix + 4 * np.eye(3), *rest, **keywords)

    return call


def squared_vectors(decompose):
    def call(*arguments, **keywords):
        values, *bases = decompose(*arguments, **keywords)
        return [values] + [tf.square(tf.abs(basis)) for basis in bases]

    return call


sweep("adjoint", tf.linalg.adjoint, [[2, 3, 2]], dtypes=BOTH)
sweep("trace", tf.trace, [[2, 3, 3], [2, 3]], dtypes=["float32", "int32"])
sweep("inv", regular(tf.linalg.inv), [[3, 3], [2, 3, 3]], dtypes=BOTH, gradients=2)
sweep("inv_edges", tf.linalg.inv, [SINGULAR, [2, 3], [0, 0], ([2, 2], True)], gradients=0)
sweep("det", regular(tf.linalg.det), [[3, 3], [2, 3, 3]], dtypes=DOUBLE)
sweep("det_edges", tf.linalg.det, [SINGULAR, [0, 0], [2, 2]], dtypes=BOTH, gradients=0)
sweep("slogdet", tf.linalg.slogdet, [[2, 3, 3]], dtypes=DOUBLE)
sweep("logdet", tf.linalg.logdet, [spd([2, 3, 3])], dtypes=DOUBLE)
SYSTEMS = [([3, 3], [3, 2]), ([2, 3, 3], [2, 3, 1], {"adjoint": True}), ([2, 3, 3], [3, 1])]
sweep("solve", regular(tf.linalg.solve), SYSTEMS, dtypes=BOTH, gradients=2)
sweep("solve_singular", tf.linalg.solve, [(SINGULAR, [2, 1]), ([0, 0], [0, 1])], gradients=0)
sweep(
    "triangular_solve",
    regular(tf.linalg.triangular_solve),
    SYSTEMS + [([3, 3], [3, 1], False)],
    dtypes=BOTH,
    gradients=2,
)
sweep(
    "triangular_solve_singular", tf.linalg.triangular_solve, [(given([[0]]), [1, 1]), (given([[2]]), [1, 1])]
)
sweep(
    "cholesky", tf.cholesky, [spd([3, 3]), spd([2, 2, 2]), given([[-1]]), [2, 3]], dtypes=DOUBLE, gradients=2
)
sweep("cholesky_solve", regular(tf.cholesky_solve), SYSTEMS[:1], dtypes=DOUBLE)
sweep("lu", tf.linalg.lu, [[2, 4, 4], given([[0]])], dtypes=DOUBLE, gradients=0)
sweep("qr", tf.qr, [[4, 2], [2, 3, 3]], dtypes=DOUBLE, shapes=["known"], gradients=2)
sweep("qr_other", tf.qr, [[2, 4], ([4, 2], True)], dtypes=BOTH, gradients=0)
sweep("eigh", squared_vectors(tf.linalg.eigh), [[3, 3], [2, 2, 2]], dtypes=["float64"], gradients=2)
sweep("eigvalsh", tf.linalg.eigvalsh, [[2, 3, 3]], dtypes=DOUBLE)
sweep(
    "svd",
    squared_vectors(tf.svd),
    [[4, 2], [2, 4], [2, 3, 3], ([3, 2], True), ([2, 3], True)],
    dtypes=["float64"],
    shapes=["known"],
)
sweep("svd_values", tf.svd, [([2, 3, 2], {"compute_uv": False})], dtypes=DOUBLE)
sweep("svd_complex", squared_vectors(tf.svd), [[3, 2]], dtypes=["complex64"], gradients=0)
sweep("matrix_rank", tf.linalg.matrix_rank, [SINGULAR, ([3, 3], 1.0), [3]], ops=False)
sweep("pinv", tf.linalg.pinv, [[2, 3, 2], [2, 3]], dtypes=["float64"], shapes=["known"], ops=False)
sweep("pinv_singular", tf.linalg.pinv, [SINGULAR], gradients=0, ops=False)
FITS = [([4, 2], [4, 1]), ([2, 4], [2, 3], 0.5), ([2, 4, 2], [2, 4, 1], 0.5)]
sweep("lstsq", tf.linalg.lstsq, FITS, dtypes=["float64", "complex64"], ops=False)
sweep("lstsq_complex128", tf.linalg.lstsq, FITS[:1], dtypes=["complex128"], ops=False)
sweep("lstsq_slow", tf.linalg.lstsq, [(SINGULAR, [2, 1], 0.0, False)], dtypes=DOUBLE)
sweep("MatrixSolveLs", raw("MatrixSolveLs"), FITS[1:], dtypes=["float64"], shapes=["known"])
sweep("expm", tf.linalg.expm, [[3, 3], between(-3, 3, [2, 2, 2])], dtypes=DOUBLE, ops=False)
sweep("expm_complex", tf.linalg.expm, [[3, 3]], dtypes=["complex128"], ops=False, gradients=0)
sweep("logm", regular(tf.linalg.logm), [[2, 3, 3]], dtypes=["complex64"], gradients=0)
sweep("sqrtm", regular(tf.linalg.sqrtm), [[3, 3], [2, 3, 3]], dtypes=DOUBLE)

NORMS = [
    [2, 3],
    ([2, 3], 1),
    ([2, 3], 2, -1, True),
    ([2, 3], 3, 0),
    ([2, 3], np.inf, 1),
    ([2, 3, 2], "fro", (1, 2)),
    ([2, 3, 2], 1, (2, 0)),
    ([2, 3, 2], np.inf, (0, 1), True),
    ([2], "fro"),
    ([2, 2], 3, (0, 1)),
]
sweep("norm", tf.norm, NORMS, dtypes=["float32", "complex64"])
# 1.15.5 loses the static sizes of a spectral norm, and evergraph keeps them.
sweep(
    "norm_spectral",
    lambda x, axes, keepdims, shape: tf.ensure_shape(tf.norm(x, 2, axes, keepdims), shape),
    [([2, 3, 2], (0, -1), False, (3,)), ([3, 2], (0, 1), True, (1, 1))],
    ops=False,
)
sweep("normalize", tf.linalg.normalize, NORMS[:4])

DOMINANT = np.array([[1, 2, -1, 9], [5, -6, 7, 5], [9, 1, 2, -2]])
BANDED = [(given(DOMINANT), [4, 2]), (given([DOMINANT] * 2), [2, 4, 1]), ([4, 4], [4, 1], "matrix")]
sweep(
    "tridiagonal_matmul",
    tf.linalg.tridiagonal_matmul,
    BANDED,
    dtypes=["float64"],
    shapes=["known"],
    ops=False,
)
sweep(
    "tridiagonal_solve",
    tf.linalg.tridiagonal_solve,
    BANDED + [(given(DOMINANT), [4]), (given(DOMINANT), [2, 4], "compact", True)],
    dtypes=["float64"],
    shapes=["known"],
    ops=False,
)
sweep(
    "tridiagonal_solve_sequence",
    lambda upper, main, lower, rhs: tf.linalg.tridiagonal_solve([upper, main + 4, lower], rhs, "sequence"),
    [([3], [4], [3], [4, 1])],
    shapes=["known"],
    ops=False,
)
