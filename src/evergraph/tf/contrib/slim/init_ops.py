"""`tf.contrib.slim.init_ops`."""

from evergraph.variables.initializers import Constant
from evergraph.variables.initializers import Constant as constant_initializer
from evergraph.variables.initializers import GlorotNormal
from evergraph.variables.initializers import GlorotNormal as glorot_normal_initializer
from evergraph.variables.initializers import GlorotUniform
from evergraph.variables.initializers import GlorotUniform as glorot_uniform_initializer
from evergraph.variables.initializers import Ones
from evergraph.variables.initializers import Ones as ones_initializer
from evergraph.variables.initializers import Orthogonal
from evergraph.variables.initializers import Orthogonal as orthogonal_initializer
from evergraph.variables.initializers import RandomNormal
from evergraph.variables.initializers import RandomNormal as random_normal_initializer
from evergraph.variables.initializers import RandomUniform
from evergraph.variables.initializers import RandomUniform as random_uniform_initializer
from evergraph.variables.initializers import TruncatedNormal
from evergraph.variables.initializers import TruncatedNormal as truncated_normal_initializer
from evergraph.variables.initializers import UniformUnitScaling
from evergraph.variables.initializers import UniformUnitScaling as uniform_unit_scaling_initializer
from evergraph.variables.initializers import VarianceScaling
from evergraph.variables.initializers import VarianceScaling as variance_scaling_initializer
from evergraph.variables.initializers import Zeros
from evergraph.variables.initializers import Zeros as zeros_initializer
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
