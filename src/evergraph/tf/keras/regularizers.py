"""`tf.keras.regularizers`."""

from evergraph.layers.keras.regularizers import Regularizer
from evergraph.layers.keras.regularizers import L1L2
from evergraph.layers.keras.regularizers import l1
from evergraph.layers.keras.regularizers import l2
from evergraph.layers.keras.regularizers import l1_l2
from evergraph.layers.keras.regularizers import get
from evergraph.layers.keras.regularizers import deserialize
from evergraph.layers.keras.catalog import serialize
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
