"""`tf.queue`."""

from evergraph.ops.queues import FIFOQueue, PaddingFIFOQueue, PriorityQueue, QueueBase, RandomShuffleQueue
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
