"""`tensorflow.python.ops.linalg.linalg`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.linalg import (
        LinearOperator,
        LinearOperatorBlockDiag,
        LinearOperatorCirculant,
        LinearOperatorCirculant2D,
        LinearOperatorCirculant3D,
        LinearOperatorComposition,
        LinearOperatorDiag,
        LinearOperatorFullMatrix,
        LinearOperatorIdentity,
        LinearOperatorKronecker,
        LinearOperatorLowerTriangular,
        LinearOperatorLowRankUpdate,
        LinearOperatorScaledIdentity,
        LinearOperatorToeplitz,
        LinearOperatorZeros,
        adjoint,
        band_part,
        cholesky,
        cholesky_solve,
        det,
        diag,
        diag_part,
        eigh,
        eigvalsh,
        einsum,
        expm as matrix_exponential,
        eye,
        inv,
        logdet,
        logm,
        lstsq,
        lu,
        matrix_rank,
        norm,
        pinv,
        qr,
        set_diag,
        slogdet,
        solve,
        sqrtm,
        svd,
        tensordot,
        trace,
        transpose,
        triangular_solve,
        tridiagonal_matmul,
        tridiagonal_solve,
    )
    from evergraph.tf.python.framework import constant_op, dtypes, tensor_shape
    from evergraph.tf.python.ops import check_ops, control_flow_ops

__getattr__ = lazy_names(__name__)
