"""`tensorflow.contrib.framework.python.framework.graph_util`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.framework import get_placeholders

__getattr__ = lazy_names(__name__)
