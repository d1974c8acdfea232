"""`tensorflow.python.ops.linalg_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.tf import (
        cholesky_solve,
        eye,
        matrix_solve_ls,
        norm,
        self_adjoint_eig,
        self_adjoint_eigvals,
        svd,
    )
    from evergraph.tf.compat.v2 import norm as norm_v2
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.python.ops import map_fn

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_linalg_ops")
