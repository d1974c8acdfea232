"""`tf.train.queue_runner`."""

from evergraph.data.queue_runner import QueueRunner
from evergraph.data.queue_runner import add_queue_runner
from evergraph.data.queue_runner import start_queue_runners
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
