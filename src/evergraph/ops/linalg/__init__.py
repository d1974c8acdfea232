"""Linear algebra on batches of matrices."""

from evergraph.ops.linalg.factorizations import cholesky, logdet, lu, qr
from evergraph.ops.linalg.least_squares import matrix_solve_ls
from evergraph.ops.linalg.matrices import adjoint, trace
from evergraph.ops.linalg.matrix_functions import expm, logm, matrix_square_root
from evergraph.ops.linalg.norms import norm, normalize
from evergraph.ops.linalg.operators.base import LinearOperator
from evergraph.ops.linalg.operators.blocks import LinearOperatorBlockDiag, LinearOperatorKronecker
from evergraph.ops.linalg.operators.circulant import (
    LinearOperatorCirculant,
    LinearOperatorCirculant2D,
    LinearOperatorCirculant3D,
)
from evergraph.ops.linalg.operators.derived import (
    LinearOperatorAdjoint,
    LinearOperatorComposition,
    LinearOperatorInversion,
    LinearOperatorLowRankUpdate,
)
from evergraph.ops.linalg.operators.diagonal import (
    LinearOperatorDiag,
    LinearOperatorIdentity,
    LinearOperatorScaledIdentity,
    LinearOperatorZeros,
)
from evergraph.ops.linalg.operators.explicit import (
    LinearOperatorFullMatrix,
    LinearOperatorLowerTriangular,
    LinearOperatorToeplitz,
)
from evergraph.ops.linalg.operators.reflections import LinearOperatorHouseholder
from evergraph.ops.linalg.solvers import (
    cholesky_solve,
    matrix_determinant,
    matrix_inverse,
    matrix_solve,
    matrix_triangular_solve,
    slogdet,
)
from evergraph.ops.linalg.spectra import matrix_rank, pinv, self_adjoint_eig, self_adjoint_eigvals, svd
from evergraph.ops.linalg.tridiagonal import tridiagonal_matmul, tridiagonal_solve
