"""`tensorflow.contrib.training.python.training.bucket_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.training import bucket, bucket_by_sequence_length

__getattr__ = lazy_names(__name__)
