"""`tensorflow.contrib.slim.python.slim.data.prefetch_queue`."""

from evergraph.contrib.slim.queues import prefetch_queue
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
