"""`tf.keras.initializers`."""

from evergraph.layers.keras.initializers import RandomUniform
from evergraph.layers.keras.initializers import RandomNormal
from evergraph.layers.keras.initializers import TruncatedNormal
from evergraph.layers.keras.initializers import get
from evergraph.layers.keras.initializers import deserialize
from evergraph.layers.keras.initializers import RandomNormal as normal
from evergraph.layers.keras.initializers import RandomNormal as random_normal
from evergraph.layers.keras.initializers import RandomUniform as uniform
from evergraph.layers.keras.initializers import RandomUniform as random_uniform
from evergraph.layers.keras.initializers import TruncatedNormal as truncated_normal
from evergraph.layers.keras.catalog import serialize
from evergraph.variables.initializers import Initializer
from evergraph.variables.initializers import VarianceScaling
from evergraph.variables.initializers import he_normal
from evergraph.variables.initializers import he_uniform
from evergraph.variables.initializers import lecun_normal
from evergraph.variables.initializers import lecun_uniform
from evergraph.variables.initializers import GlorotNormal as glorot_normal
from evergraph.variables.initializers import GlorotUniform as glorot_uniform
from evergraph.variables.initializers import Constant
from evergraph.variables.initializers import Constant as constant
from evergraph.variables.initializers import Identity
from evergraph.variables.initializers import Identity as identity
from evergraph.variables.initializers import Ones
from evergraph.variables.initializers import Ones as ones
from evergraph.variables.initializers import Orthogonal
from evergraph.variables.initializers import Orthogonal as orthogonal
from evergraph.variables.initializers import Zeros
from evergraph.variables.initializers import Zeros as zeros
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
