"""`tensorflow.python`."""

import math
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.errors import OK
    from evergraph.platform.tf_export import make_all
    from evergraph.tf import (
        AttrValue,
        ConfigProto,
        Event,
        GPUOptions,
        GraphDef,
        GraphOptions,
        HistogramProto,
        MetaGraphDef,
        NameAttrList,
        NodeDef,
        OptimizerOptions,
        RunMetadata,
        RunOptions,
        SessionLog,
        Summary,
        SummaryMetadata,
        TensorInfo,
        enable_eager_execution,
        executing_eagerly,
        function,
    )
    from evergraph.tf.python.framework import config
    from evergraph.tf.python.ops import (
        bitwise_ops as bitwise,
        image_ops as image,
        initializers_ns as initializers,
        manip_ops as manip,
        metrics,
        nn,
        ragged,
        sets,
    )
    from evergraph.tf.python.ops.distributions import distributions
    from evergraph.tf.python.ops.linalg import linalg
    from evergraph.tf.python.ops.losses import losses
    from evergraph.tf.python.ops.signal import signal
    from evergraph.tf.python.platform import app, flags, gfile, resource_loader, test
    from evergraph.tf.python.training import training as train
    from evergraph.tf.summary import SummaryDescription, TaggedRunMetadata
    from evergraph.tf.train import ServerDef

__getattr__ = lazy_names(
    __name__,
    "evergraph.tf.python.framework.framework_lib",
    "evergraph.tf.python.framework.versions",
    "evergraph.tf.python.client.client_lib",
    "evergraph.tf.python.ops.standard_ops",
)
