"""TensorFlow 1.15's public namespace."""

from evergraph.graph import DeviceSpec
from evergraph.graph import Dimension
from evergraph.graph import DType
from evergraph.graph import Graph
from evergraph.graph import GraphKeys
from evergraph.graph import IndexedSlices
from evergraph.graph import Operation
from evergraph.graph import SparseTensor
from evergraph.graph import SparseTensorValue
from evergraph.graph import Tensor
from evergraph.graph import TensorShape
from evergraph.graph import add_to_collection
from evergraph.graph import add_to_collections
from evergraph.graph import colocate_with
from evergraph.graph import constant
from evergraph.graph import container
from evergraph.graph import control_dependencies
from evergraph.graph import convert_to_tensor
from evergraph.graph import convert_to_tensor_or_indexed_slices
from evergraph.graph import convert_to_tensor_or_sparse_tensor
from evergraph.graph import device
from evergraph.graph import executing_eagerly
from evergraph.graph import get_collection
from evergraph.graph import get_collection_ref
from evergraph.graph import get_default_graph
from evergraph.graph import get_default_session
from evergraph.graph import init_scope
from evergraph.graph import is_tensor
from evergraph.graph import name_scope
from evergraph.graph import op_scope
from evergraph.graph import register_tensor_conversion_function
from evergraph.graph import reset_default_graph
from evergraph.graph import static_value as get_static_value
from evergraph.graph.dtypes import as_dtype
from evergraph.graph.dtypes import bfloat16
from evergraph.graph.dtypes import bool
from evergraph.graph.dtypes import complex64
from evergraph.graph.dtypes import complex128
from evergraph.graph.dtypes import float16
from evergraph.graph.dtypes import float32
from evergraph.graph.dtypes import float64
from evergraph.graph.dtypes import float16 as half
from evergraph.graph.dtypes import float64 as double
from evergraph.graph.dtypes import int8
from evergraph.graph.dtypes import int16
from evergraph.graph.dtypes import int32
from evergraph.graph.dtypes import int64
from evergraph.graph.dtypes import qint8
from evergraph.graph.dtypes import qint16
from evergraph.graph.dtypes import qint32
from evergraph.graph.dtypes import quint8
from evergraph.graph.dtypes import quint16
from evergraph.graph.dtypes import resource
from evergraph.graph.dtypes import string
from evergraph.graph.dtypes import uint8
from evergraph.graph.dtypes import uint16
from evergraph.graph.dtypes import uint32
from evergraph.graph.dtypes import uint64
from evergraph.graph.dtypes import variant
from evergraph.errors import OpError
from evergraph.ops import identity
from evergraph.ops import no_op
from evergraph.ops import placeholder
from evergraph.ops import placeholder_with_default
from evergraph.ops.core import NoGradient
from evergraph.ops.core import NoGradient as NotDifferentiable
from evergraph.ops.core import NoGradient as no_gradient
from evergraph.ops.core import RegisterGradient
from evergraph.platform.logging import get_logger
from evergraph.platform.version import COMPILER_VERSION
from evergraph.platform.version import COMPILER_VERSION as __compiler_version__
from evergraph.platform.version import GIT_VERSION
from evergraph.platform.version import GIT_VERSION as __git_version__
from evergraph.platform.version import GRAPH_DEF_VERSION
from evergraph.platform.version import GRAPH_DEF_VERSION_MIN_CONSUMER
from evergraph.platform.version import GRAPH_DEF_VERSION_MIN_PRODUCER
from evergraph.platform.version import VERSION
from evergraph.platform.version import VERSION as __version__
from evergraph.runtime.session import InteractiveSession
from evergraph.runtime.session import Session
from evergraph.tf._lazy import lazy_names
from evergraph.ops import get_seed
from evergraph.ops import multinomial
from evergraph.ops import random_crop
from evergraph.ops import random_gamma
from evergraph.ops import random_normal
from evergraph.ops import random_poisson
from evergraph.ops import random_shuffle
from evergraph.ops import random_uniform
from evergraph.ops import set_random_seed
from evergraph.ops import truncated_normal
from evergraph.variables.initializers import Constant as constant_initializer
from evergraph.variables.initializers import GlorotNormal as glorot_normal_initializer
from evergraph.variables.initializers import GlorotUniform as glorot_uniform_initializer
from evergraph.variables.initializers import Ones as ones_initializer
from evergraph.variables.initializers import Orthogonal as orthogonal_initializer
from evergraph.variables.initializers import RandomNormal as random_normal_initializer
from evergraph.variables.initializers import RandomUniform as random_uniform_initializer
from evergraph.variables.initializers import TruncatedNormal as truncated_normal_initializer
from evergraph.variables.initializers import UniformUnitScaling as uniform_unit_scaling_initializer
from evergraph.variables.initializers import VarianceScaling as variance_scaling_initializer
from evergraph.variables.initializers import Zeros as zeros_initializer
from evergraph.graph.shapes import dimension_at_index
from evergraph.graph.shapes import dimension_value
from evergraph.graph.shapes import disable_v2_tensorshape
from evergraph.graph.shapes import enable_v2_tensorshape
from evergraph.graph.tensor_protos import make_ndarray
from evergraph.graph.tensor_protos import make_tensor_proto
from evergraph.graph.dtypes import QUANTIZED_DTYPES

_PROTOS = "tensorboard.compat.proto."
__getattr__ = lazy_names(
    __name__,
    AttrValue=_PROTOS + "attr_value_pb2",
    NameAttrList=_PROTOS + "attr_value_pb2",
    ConfigProto=_PROTOS + "config_pb2",
    GPUOptions=_PROTOS + "config_pb2",
    GraphOptions=_PROTOS + "config_pb2",
    OptimizerOptions=_PROTOS + "config_pb2",
    RunMetadata=_PROTOS + "config_pb2",
    RunOptions=_PROTOS + "config_pb2",
    GraphDef=_PROTOS + "graph_pb2",
    NodeDef=_PROTOS + "node_def_pb2",
)
from evergraph.autodiff import AggregationMethod
from evergraph.autodiff import UnconnectedGradients
from evergraph.autodiff import gradients
from evergraph.autodiff import hessians
from evergraph.ops import TensorArray
from evergraph.ops import cond
from evergraph.ops import group
from evergraph.ops import tuple
from evergraph.ops import while_loop
from evergraph.ops import pad
from evergraph.ops import reverse as reverse_v2
from evergraph.ops import tensor_scatter_add as tensor_scatter_nd_add
from evergraph.ops import tensor_scatter_sub as tensor_scatter_nd_sub
from evergraph.ops import tensor_scatter_update as tensor_scatter_nd_update
from evergraph.ops.sparse import sparse_dense_matmul as sparse_tensor_dense_matmul
from evergraph.ops.sparse import to_dense as sparse_tensor_to_dense
