"""tf.linalg"""

from evergraph.ops import matrix_diag as diag
from evergraph.ops import matrix_diag_part as diag_part
from evergraph.ops import matrix_set_diag as set_diag
from evergraph.ops import matrix_band_part as band_part
from evergraph.ops import diag as tensor_diag
from evergraph.ops import diag_part as tensor_diag_part
from evergraph.ops import eye
from evergraph.ops import matrix_transpose as transpose
from evergraph.ops import matrix_transpose
from evergraph.ops.linalg import cholesky
from evergraph.ops.linalg import cholesky_solve
from evergraph.ops import cross
from evergraph.ops import einsum
from evergraph.ops import global_norm
from evergraph.ops.linalg import adjoint
from evergraph.ops.linalg import matrix_determinant as det
from evergraph.ops.linalg import self_adjoint_eig as eigh
from evergraph.ops.linalg import self_adjoint_eigvals as eigvalsh
from evergraph.ops.linalg import expm
from evergraph.ops.linalg import matrix_inverse as inv
from evergraph.ops.linalg import logdet
from evergraph.ops.linalg import logm
from evergraph.ops.linalg import matrix_solve_ls as lstsq
from evergraph.ops.linalg import lu
from evergraph.ops import matmul
from evergraph.ops.linalg import matrix_rank
from evergraph.ops import matvec
from evergraph.ops.linalg import norm
from evergraph.ops.linalg import normalize
from evergraph.ops.linalg import pinv
from evergraph.ops.linalg import qr
from evergraph.ops.linalg import slogdet
from evergraph.ops.linalg import matrix_solve as solve
from evergraph.ops.linalg import matrix_square_root as sqrtm
from evergraph.ops.linalg import svd
from evergraph.ops import tensordot
from evergraph.ops.linalg import trace
from evergraph.ops.linalg import matrix_triangular_solve as triangular_solve
from evergraph.ops.linalg import tridiagonal_matmul
from evergraph.ops.linalg import tridiagonal_solve
from evergraph.ops import l2_normalize
from evergraph.ops.linalg import LinearOperator
from evergraph.ops.linalg import LinearOperatorBlockDiag
from evergraph.ops.linalg import LinearOperatorKronecker
from evergraph.ops.linalg import LinearOperatorCirculant
from evergraph.ops.linalg import LinearOperatorCirculant2D
from evergraph.ops.linalg import LinearOperatorCirculant3D
from evergraph.ops.linalg import LinearOperatorAdjoint
from evergraph.ops.linalg import LinearOperatorInversion
from evergraph.ops.linalg import LinearOperatorComposition
from evergraph.ops.linalg import LinearOperatorLowRankUpdate
from evergraph.ops.linalg import LinearOperatorDiag
from evergraph.ops.linalg import LinearOperatorScaledIdentity
from evergraph.ops.linalg import LinearOperatorIdentity
from evergraph.ops.linalg import LinearOperatorZeros
from evergraph.ops.linalg import LinearOperatorFullMatrix
from evergraph.ops.linalg import LinearOperatorLowerTriangular
from evergraph.ops.linalg import LinearOperatorToeplitz
from evergraph.ops.linalg import LinearOperatorHouseholder
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
