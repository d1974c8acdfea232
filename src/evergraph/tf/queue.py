"""`tf.queue`."""

from evergraph.ops.queues import FIFOQueue
from evergraph.ops.queues import PaddingFIFOQueue
from evergraph.ops.queues import PriorityQueue
from evergraph.ops.queues import QueueBase
from evergraph.ops.queues import RandomShuffleQueue
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
