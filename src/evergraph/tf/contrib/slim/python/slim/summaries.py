"""`tensorflow.contrib.slim.python.slim.summaries`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python.framework import ops

__getattr__ = lazy_names(__name__)
