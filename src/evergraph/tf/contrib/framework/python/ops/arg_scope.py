"""`tensorflow.contrib.framework.python.ops.arg_scope`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.slim import (
    add_arg_scope,
    arg_scope,
    arg_scope_func_key,
    arg_scoped_arguments,
    current_arg_scope,
    has_arg_scope,
)

__getattr__ = lazy_names(__name__)
