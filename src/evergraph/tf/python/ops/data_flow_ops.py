"""`tensorflow.python.ops.data_flow_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.tf import (
        ConditionalAccumulator,
        ConditionalAccumulatorBase,
        FIFOQueue,
        PaddingFIFOQueue,
        PriorityQueue,
        QueueBase,
        RandomShuffleQueue,
        SparseConditionalAccumulator,
    )
    from evergraph.tf.contrib.staging import StagingArea
    from evergraph.tf.python.compat import compat
    from evergraph.tf.python.framework import dtypes as _dtypes
    from evergraph.tf.python.lib.io import python_io

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_data_flow_ops")
