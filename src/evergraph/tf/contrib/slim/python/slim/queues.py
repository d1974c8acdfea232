"""`tensorflow.contrib.slim.python.slim.queues`."""

from evergraph.contrib.slim.queues import NestedQueueRunnerError, QueueRunners
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
