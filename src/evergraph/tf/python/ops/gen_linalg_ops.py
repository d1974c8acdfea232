"""`tensorflow.python.ops.gen_linalg_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import (
        cholesky,
        matrix_determinant,
        matrix_inverse,
        matrix_solve,
        matrix_square_root,
        matrix_triangular_solve,
        qr,
    )
    from evergraph.tf.linalg import logm as matrix_logarithm, lu, slogdet as log_matrix_determinant

__getattr__ = op_builders(
    __name__,
    """BatchCholesky BatchCholeskyGrad BatchMatrixDeterminant BatchMatrixInverse BatchMatrixSolve
    BatchMatrixSolveLs BatchMatrixTriangularSolve BatchSelfAdjointEig BatchSelfAdjointEigV2 BatchSvd
    Cholesky CholeskyGrad Einsum LogMatrixDeterminant Lu MatrixDeterminant MatrixExponential
    MatrixInverse MatrixLogarithm MatrixSolve MatrixSolveLs MatrixSquareRoot MatrixTriangularSolve Qr
    SelfAdjointEig SelfAdjointEigV2 Svd TridiagonalMatMul TridiagonalSolve""",
)
