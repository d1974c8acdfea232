"""`tf.initializers`."""

from evergraph.variables.initializers import Constant as constant
from evergraph.variables.initializers import GlorotNormal as glorot_normal
from evergraph.variables.initializers import GlorotUniform as glorot_uniform
from evergraph.variables.initializers import Identity as identity
from evergraph.variables.initializers import Ones as ones
from evergraph.variables.initializers import Orthogonal as orthogonal
from evergraph.variables.initializers import RandomNormal as random_normal
from evergraph.variables.initializers import RandomUniform as random_uniform
from evergraph.variables.initializers import TruncatedNormal as truncated_normal
from evergraph.variables.initializers import UniformUnitScaling as uniform_unit_scaling
from evergraph.variables.initializers import VarianceScaling as variance_scaling
from evergraph.variables.initializers import Zeros as zeros
from evergraph.variables.initializers import he_normal
from evergraph.variables.initializers import he_uniform
from evergraph.variables.initializers import lecun_normal
from evergraph.variables.initializers import lecun_uniform
from evergraph.variables import global_variables_initializer as global_variables
from evergraph.variables import local_variables_initializer as local_variables
from evergraph.variables import variables_initializer as variables
from evergraph.tf import tables_initializer
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
