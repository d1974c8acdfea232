"""`tf.compat.v2.data`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.data import Dataset, FixedLengthRecordDataset, TextLineDataset, TFRecordDataset

__getattr__ = shared_names(__name__)
