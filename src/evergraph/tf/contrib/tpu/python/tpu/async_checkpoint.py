"""`tensorflow.contrib.tpu.python.tpu.async_checkpoint`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf import SessionLog
    from evergraph.tf.python.framework import meta_graph, ops
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.training import basic_session_run_hooks, training_util
    from evergraph.tf.summary import FileWriterCache as SummaryWriterCache
    from evergraph.tf.train import SessionRunArgs

__getattr__ = lazy_names(__name__)
