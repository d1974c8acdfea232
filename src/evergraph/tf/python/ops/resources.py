"""`tensorflow.python.ops.resources`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python.framework import dtypes, ops
    from evergraph.variables.shared_resources import (
        Resource as _Resource,
        initialize_resources,
        local_resources,
        register_resource,
        report_uninitialized_resources,
        shared_resources,
    )

__getattr__ = lazy_names(__name__)
