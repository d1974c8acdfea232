"""`tensorflow.python.ops.resource_variable_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.tf.contrib.eager import Variable as ResourceVariable
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.python.util import compat
    from evergraph.variables import ResourceVariable as BaseResourceVariable
    from evergraph.variables.resource_variable import (
        from_proto_fn as _from_proto_fn,
        is_resource_variable,
        to_proto_fn as _to_proto_fn,
        variable_shape,
    )

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_resource_variable_ops")
