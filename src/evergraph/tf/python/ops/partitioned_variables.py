"""`tensorflow.python.ops.partitioned_variables`."""

import math
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import (
        create_partitioned_variables,
        fixed_size_partitioner,
        min_max_variable_partitioner,
        variable_axis_size_partitioner,
    )
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.python.ops import variable_scope

__getattr__ = lazy_names(__name__)
