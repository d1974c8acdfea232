"""`tensorflow.contrib.tpu.python.tpu`."""

from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__, "evergraph.tf.python.tpu")
