"""`tf.train.queue_runner`."""

from evergraph.data.queue_runner import QueueRunner, add_queue_runner, start_queue_runners
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
