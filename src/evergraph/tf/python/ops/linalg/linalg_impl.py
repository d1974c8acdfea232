"""`tensorflow.python.ops.linalg.linalg_impl`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.linalg import (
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

__getattr__ = lazy_names(__name__)
