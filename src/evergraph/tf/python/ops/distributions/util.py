"""`tensorflow.python.ops.distributions.util`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.ops.distributions.util import (
        AppendDocstring,
        dimension_size,
        gen_new_seed,
        log_combinations,
        parent_frame_arguments,
        pick_vector,
        prefer_static_rank,
        prefer_static_shape,
        prefer_static_value,
        rotate_transpose,
    )
    from evergraph.tf.contrib.distributions import (
        fill_triangular,
        fill_triangular_inverse,
        matrix_diag_transform,
        reduce_weighted_logsumexp,
        softplus_inverse,
        tridiag,
    )

__getattr__ = lazy_names(__name__)
