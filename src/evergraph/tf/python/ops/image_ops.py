"""`tensorflow.python.ops.image_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.tf.python.compat import compat
    from evergraph.tf.python.framework import constant_op, dtypes, ops, random_seed, tensor_shape, tensor_util
    from evergraph.tf.python.ops import (
        array_ops,
        check_ops,
        control_flow_ops,
        gen_image_ops,
        math_ops,
        nn,
        nn_ops,
        random_ops,
        string_ops,
        variables,
    )
    from evergraph.tf.python.util import deprecation

__getattr__ = lazy_names(
    __name__, "evergraph.tf.python.ops.gen_image_ops", "evergraph.tf.python.ops.image_ops_impl"
)
