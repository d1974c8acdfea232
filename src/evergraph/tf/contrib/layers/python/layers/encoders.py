"""`tensorflow.contrib.layers.python.layers.encoders`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.layers import bow_encoder
from evergraph.tf.contrib.slim import embed_sequence

__getattr__ = lazy_names(__name__)
