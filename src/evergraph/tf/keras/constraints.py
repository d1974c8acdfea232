"""`tf.keras.constraints`."""

from evergraph.layers.keras.constraints import Constraint
from evergraph.layers.keras.constraints import NonNeg
from evergraph.layers.keras.constraints import UnitNorm
from evergraph.layers.keras.constraints import MaxNorm
from evergraph.layers.keras.constraints import MinMaxNorm
from evergraph.layers.keras.constraints import get
from evergraph.layers.keras.constraints import deserialize
from evergraph.layers.keras.constraints import MaxNorm as max_norm
from evergraph.layers.keras.constraints import MinMaxNorm as min_max_norm
from evergraph.layers.keras.constraints import NonNeg as non_neg
from evergraph.layers.keras.constraints import UnitNorm as unit_norm
from evergraph.layers.keras.catalog import serialize
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
