"""`tf.keras.experimental`."""

from evergraph.estimator.columns.layers import SequenceFeatures
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
