"""`tensorflow.contrib.learn.python.learn.preprocessing`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated

__getattr__ = lazy_names(__name__, "evergraph.tf.contrib.learn.python.learn.preprocessing.text")
