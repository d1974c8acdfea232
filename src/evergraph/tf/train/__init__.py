"""`tf.train`."""

from evergraph.formats.protos.example_pb2 import BytesList
from evergraph.formats.protos.example_pb2 import Example
from evergraph.formats.protos.example_pb2 import Feature
from evergraph.formats.protos.example_pb2 import FeatureList
from evergraph.formats.protos.example_pb2 import FeatureLists
from evergraph.formats.protos.example_pb2 import Features
from evergraph.formats.protos.example_pb2 import FloatList
from evergraph.formats.protos.example_pb2 import Int64List
from evergraph.formats.protos.example_pb2 import SequenceExample
from evergraph.variables import assert_global_step
from evergraph.variables import create_global_step
from evergraph.variables import get_global_step
from evergraph.variables import get_or_create_global_step
from evergraph.variables import global_step
from evergraph.training.optimizers.base import Optimizer
from evergraph.training.optimizers.adam import AdamOptimizer
from evergraph.training.optimizers.descent import GradientDescentOptimizer
from evergraph.training.optimizers.descent import MomentumOptimizer
from evergraph.training.optimizers.descent import ProximalGradientDescentOptimizer
from evergraph.training.optimizers.adaptive import AdadeltaOptimizer
from evergraph.training.optimizers.adaptive import AdagradDAOptimizer
from evergraph.training.optimizers.adaptive import AdagradOptimizer
from evergraph.training.optimizers.adaptive import FtrlOptimizer
from evergraph.training.optimizers.adaptive import ProximalAdagradOptimizer
from evergraph.training.optimizers.adaptive import RMSPropOptimizer
from evergraph.training.moving_averages import ExponentialMovingAverage
from evergraph.training.schedules import cosine_decay
from evergraph.training.schedules import cosine_decay_restarts
from evergraph.training.schedules import exponential_decay
from evergraph.training.schedules import inverse_time_decay
from evergraph.training.schedules import linear_cosine_decay
from evergraph.training.schedules import natural_exp_decay
from evergraph.training.schedules import noisy_linear_cosine_decay
from evergraph.training.schedules import piecewise_constant
from evergraph.training.schedules import piecewise_constant as piecewise_constant_decay
from evergraph.training.schedules import polynomial_decay
