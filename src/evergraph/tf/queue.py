"""`tf.queue`."""

from evergraph.ops.queues import FIFOQueue
from evergraph.ops.queues import PaddingFIFOQueue
from evergraph.ops.queues import PriorityQueue
from evergraph.ops.queues import QueueBase
from evergraph.ops.queues import RandomShuffleQueue
