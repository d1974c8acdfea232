"""`tensorflow.python.training.queue_runner`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.core.protobuf import queue_runner_pb2
    from evergraph.tf.python.client import session
    from evergraph.tf.python.eager import context
    from evergraph.tf.python.framework import errors, ops
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.util import deprecation

__getattr__ = lazy_names(__name__, "evergraph.tf.python.training.queue_runner_impl")
