"""TensorFlow 1.15's public namespace."""

from evergraph.autodiff import AggregationMethod
from evergraph.autodiff import UnconnectedGradients
from evergraph.autodiff import gradients
from evergraph.autodiff import hessians
from evergraph.ops import TensorArray
from evergraph.ops import cond
from evergraph.ops import group
from evergraph.ops import tuple
from evergraph.ops import while_loop
from evergraph.autodiff import custom_gradient
from evergraph.autodiff import grad_pass_through
from evergraph.autodiff import recompute_grad
from evergraph.ops import Assert
from evergraph.ops import assert_equal
from evergraph.ops import assert_greater
from evergraph.ops import assert_greater_equal
from evergraph.ops import assert_less
from evergraph.ops import assert_less_equal
from evergraph.ops import assert_near
from evergraph.ops import assert_negative
from evergraph.ops import assert_non_negative
from evergraph.ops import assert_non_positive
from evergraph.ops import assert_none_equal
from evergraph.ops import assert_positive
from evergraph.ops import is_non_decreasing
from evergraph.ops import is_strictly_increasing
from evergraph.ops import assert_rank
from evergraph.ops import assert_rank_at_least
from evergraph.ops import assert_rank_in
from evergraph.ops import assert_scalar
from evergraph.ops import assert_integer
from evergraph.ops import assert_proper_iterable
from evergraph.ops import assert_same_float_dtype
from evergraph.ops import assert_type
from evergraph.ops import is_numeric_tensor
from evergraph.ops import case
from evergraph.ops import switch_case
from evergraph.ops import foldl
from evergraph.ops import foldr
from evergraph.ops import map_fn
from evergraph.ops import vectorized_map
from evergraph.ops import scan
from evergraph.ops import Print
from evergraph.ops import print_op as print
from evergraph.ops import timestamp
from evergraph.ops import numpy_function
from evergraph.ops import py_func
from evergraph.ops import add_check_numerics_ops
from evergraph.ops import check_numerics
from evergraph.ops import verify_tensor_all_finite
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
from evergraph.behavior import control_flow_v2_enabled
from evergraph.behavior import disable_control_flow_v2
from evergraph.eager.execution import disable_eager_execution
from evergraph.eager.execution import enable_eager_execution
from evergraph.autodiff import GradientTape
from evergraph.behavior import disable_tensor_equality
from evergraph.behavior import disable_v2_behavior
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
from evergraph.ops.ragged import RaggedTensor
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
    Summary=_PROTOS + "summary_pb2",
    SummaryMetadata=_PROTOS + "summary_pb2",
    HistogramProto=_PROTOS + "histogram_pb2",
    Event=_PROTOS + "event_pb2",
    SessionLog=_PROTOS + "event_pb2",
    MetaGraphDef=_PROTOS + "meta_graph_pb2",
    TensorInfo=_PROTOS + "meta_graph_pb2",
    import_graph_def="evergraph.saving.importing",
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
from evergraph.ops import pad
from evergraph.ops import reverse as reverse_v2
from evergraph.ops import tensor_scatter_add as tensor_scatter_nd_add
from evergraph.ops import tensor_scatter_sub as tensor_scatter_nd_sub
from evergraph.ops import tensor_scatter_update as tensor_scatter_nd_update
from evergraph.ops.sparse import sparse_dense_matmul as sparse_tensor_dense_matmul
from evergraph.ops.sparse import to_dense as sparse_tensor_to_dense
from evergraph.ops import batch_to_space
from evergraph.ops import batch_to_space_nd
from evergraph.ops import required_space_to_batch_paddings
from evergraph.ops import space_to_batch
from evergraph.ops import space_to_batch_nd
from evergraph.ops import depth_to_space
from evergraph.ops import space_to_depth
from evergraph.ops import diag
from evergraph.ops import diag_part
from evergraph.ops import eye
from evergraph.ops import matrix_band_part
from evergraph.ops import matrix_diag
from evergraph.ops import matrix_diag_part
from evergraph.ops import matrix_set_diag
from evergraph.ops import setdiff1d
from evergraph.ops import unique
from evergraph.ops import unique_with_counts
from evergraph.ops import fake_quant_with_min_max_args
from evergraph.ops import fake_quant_with_min_max_args_gradient
from evergraph.ops import fake_quant_with_min_max_vars
from evergraph.ops import fake_quant_with_min_max_vars_gradient
from evergraph.ops import fake_quant_with_min_max_vars_per_channel
from evergraph.ops import fake_quant_with_min_max_vars_per_channel_gradient
from evergraph.ops import fill
from evergraph.ops import one_hot
from evergraph.ops import ones
from evergraph.ops import ones_like
from evergraph.ops import zeros
from evergraph.ops import zeros_like
from evergraph.ops import batch_gather
from evergraph.ops import gather
from evergraph.ops import gather_nd
from evergraph.ops import guarantee_const
from evergraph.ops import identity_n
from evergraph.ops import stop_gradient
from evergraph.ops import concat
from evergraph.ops import parallel_stack
from evergraph.ops import stack
from evergraph.ops import dynamic_partition
from evergraph.ops import dynamic_stitch
from evergraph.ops import extract_image_patches
from evergraph.ops import extract_volume_patches
from evergraph.ops import dequantize
from evergraph.ops import quantize
from evergraph.ops import quantize_v2
from evergraph.ops import bitcast
from evergraph.ops import fingerprint
from evergraph.ops import expand_dims
from evergraph.ops import matrix_transpose
from evergraph.ops import reshape
from evergraph.ops import squeeze
from evergraph.ops import transpose
from evergraph.ops import reverse
from evergraph.ops import reverse_sequence
from evergraph.ops import roll
from evergraph.ops import scatter_nd
from evergraph.ops import tensor_scatter_add
from evergraph.ops import tensor_scatter_sub
from evergraph.ops import tensor_scatter_update
from evergraph.ops import boolean_mask
from evergraph.ops import sequence_mask
from evergraph.ops import where
from evergraph.ops import where_v2
from evergraph.ops import broadcast_dynamic_shape
from evergraph.ops import broadcast_static_shape
from evergraph.ops import ensure_shape
from evergraph.ops import rank
from evergraph.ops import shape
from evergraph.ops import shape_n
from evergraph.ops import size
from evergraph.ops import slice
from evergraph.ops import strided_slice
from evergraph.ops import argsort
from evergraph.ops import invert_permutation
from evergraph.ops import searchsorted
from evergraph.ops import sort
from evergraph.ops import unravel_index
from evergraph.ops import split
from evergraph.ops import unstack
from evergraph.ops import broadcast_to
from evergraph.ops import meshgrid
from evergraph.ops import repeat
from evergraph.ops import tile
from evergraph.ops.sparse import add as sparse_add
from evergraph.ops.sparse import maximum as sparse_maximum
from evergraph.ops.sparse import minimum as sparse_minimum
from evergraph.ops.sparse import mask as sparse_mask
from evergraph.ops.sparse import merge as sparse_merge
from evergraph.ops.sparse import placeholder as sparse_placeholder
from evergraph.ops.sparse import sparse_to_dense
from evergraph.ops.sparse import to_indicator as sparse_to_indicator
from evergraph.ops.sparse import concat as sparse_concat
from evergraph.ops.sparse import reorder as sparse_reorder
from evergraph.ops.sparse import reset_shape as sparse_reset_shape
from evergraph.ops.sparse import reshape as sparse_reshape
from evergraph.ops.sparse import transpose as sparse_transpose
from evergraph.ops.sparse import reduce_max as sparse_reduce_max
from evergraph.ops.sparse import reduce_max_sparse as sparse_reduce_max_sparse
from evergraph.ops.sparse import reduce_sum as sparse_reduce_sum
from evergraph.ops.sparse import reduce_sum_sparse as sparse_reduce_sum_sparse
from evergraph.ops.sparse import softmax as sparse_softmax
from evergraph.ops.sparse import fill_empty_rows as sparse_fill_empty_rows
from evergraph.ops.sparse import retain as sparse_retain
from evergraph.ops.sparse import slice as sparse_slice
from evergraph.ops.sparse import split as sparse_split
from evergraph.ops.sparse import deserialize_many_sparse
from evergraph.ops.sparse import serialize_many_sparse
from evergraph.ops.sparse import serialize_sparse
from evergraph.ops.sparse import edit_distance
from evergraph.variables import all_variables
from evergraph.variables import assert_variables_initialized
from evergraph.variables import global_variables
from evergraph.variables import global_variables_initializer
from evergraph.variables import local_variables
from evergraph.variables import local_variables_initializer
from evergraph.variables import model_variables
from evergraph.variables import moving_average_variables
from evergraph.variables import report_uninitialized_variables
from evergraph.variables import trainable_variables
from evergraph.variables import variables_initializer
from evergraph.variables import disable_resource_variables
from evergraph.variables import enable_resource_variables
from evergraph.variables import resource_variables_enabled
from evergraph.variables import variable_creator_scope
from evergraph.variables import fixed_size_partitioner
from evergraph.variables import min_max_variable_partitioner
from evergraph.variables import variable_axis_size_partitioner
from evergraph.variables import AUTO_REUSE
from evergraph.variables import VariableAggregation
from evergraph.variables import VariableSynchronization
from evergraph.variables import VariableScope
from evergraph.variables import get_variable_scope
from evergraph.variables import variable_op_scope
from evergraph.variables import variable_scope
from evergraph.variables import create_partitioned_variables
from evergraph.variables import get_local_variable
from evergraph.variables import get_variable
from evergraph.variables import no_regularizer
from evergraph.variables import make_template
from evergraph.variables import Variable
from evergraph.variables import global_variables_initializer as initialize_all_variables
from evergraph.variables import local_variables_initializer as initialize_local_variables
from evergraph.variables import variables_initializer as initialize_variables
from evergraph.ops import assign
from evergraph.ops import assign_add
from evergraph.ops import assign_sub
from evergraph.ops import count_up_to
from evergraph.ops import is_variable_initialized
from evergraph.ops import batch_scatter_update
from evergraph.ops import scatter_add
from evergraph.ops import scatter_div
from evergraph.ops import scatter_max
from evergraph.ops import scatter_min
from evergraph.ops import scatter_mul
from evergraph.ops import scatter_nd_add
from evergraph.ops import scatter_nd_sub
from evergraph.ops import scatter_nd_update
from evergraph.ops import scatter_sub
from evergraph.ops import scatter_update
from evergraph.ops import abs
from evergraph.ops import accumulate_n
from evergraph.ops import acos
from evergraph.ops import acosh
from evergraph.ops import add
from evergraph.ops import add_n
from evergraph.ops import angle
from evergraph.ops import arg_max
from evergraph.ops import arg_min
from evergraph.ops import argmax
from evergraph.ops import argmin
from evergraph.ops import asin
from evergraph.ops import asinh
from evergraph.ops import atan
from evergraph.ops import atan2
from evergraph.ops import atanh
from evergraph.ops import betainc
from evergraph.ops import bincount
from evergraph.ops import cast
from evergraph.ops import ceil
from evergraph.ops.linalg import cholesky
from evergraph.ops.linalg import cholesky_solve
from evergraph.ops import clip_by_average_norm
from evergraph.ops import clip_by_global_norm
from evergraph.ops import clip_by_norm
from evergraph.ops import clip_by_value
from evergraph.ops import complex
from evergraph.ops import confusion_matrix
from evergraph.ops import conj
from evergraph.ops import cos
from evergraph.ops import cosh
from evergraph.ops import count_nonzero
from evergraph.ops import cross
from evergraph.ops import cumprod
from evergraph.ops import cumsum
from evergraph.ops import is_finite
from evergraph.ops import is_inf
from evergraph.ops import is_nan
from evergraph.ops import digamma
from evergraph.ops import div
from evergraph.ops import div_no_nan
from evergraph.ops import divide
from evergraph.ops import saturate_cast
from evergraph.ops import einsum
from evergraph.ops import equal
from evergraph.ops import erf
from evergraph.ops import erfc
from evergraph.ops import exp
from evergraph.ops import expm1
from evergraph.ops import floor
from evergraph.ops import floor_div
from evergraph.ops import floordiv
from evergraph.ops import floormod
from evergraph.ops import mod
from evergraph.ops import global_norm
from evergraph.ops import greater
from evergraph.ops import greater_equal
from evergraph.ops import histogram_fixed_width
from evergraph.ops import histogram_fixed_width_bins
from evergraph.ops import igamma
from evergraph.ops import igammac
from evergraph.ops import imag
from evergraph.ops import lbeta
from evergraph.ops import less
from evergraph.ops import less_equal
from evergraph.ops import lgamma
from evergraph.ops import linspace as lin_space
from evergraph.ops import linspace
from evergraph.ops.linalg import matrix_determinant
from evergraph.ops.linalg import self_adjoint_eig
from evergraph.ops.linalg import self_adjoint_eigvals
from evergraph.ops.linalg import matrix_inverse
from evergraph.ops.linalg import matrix_solve_ls
from evergraph.ops import matmul
from evergraph.ops.linalg import norm
from evergraph.ops.linalg import qr
from evergraph.ops.linalg import matrix_solve
from evergraph.ops.linalg import matrix_square_root
from evergraph.ops.linalg import svd
from evergraph.ops import tensordot
from evergraph.ops.linalg import trace
from evergraph.ops.linalg import matrix_triangular_solve
from evergraph.ops import log
from evergraph.ops import log1p
from evergraph.ops import log_sigmoid
from evergraph.ops import logical_and
from evergraph.ops import logical_not
from evergraph.ops import logical_or
from evergraph.ops import logical_xor
from evergraph.ops import maximum
from evergraph.ops import minimum
from evergraph.ops import multiply
from evergraph.ops import negative
from evergraph.ops import not_equal
from evergraph.ops import polygamma
from evergraph.ops import pow
from evergraph.ops import real
from evergraph.ops import reciprocal
from evergraph.ops import reduce_all
from evergraph.ops import reduce_any
from evergraph.ops import reduce_logsumexp
from evergraph.ops import reduce_max
from evergraph.ops import reduce_mean
from evergraph.ops import reduce_min
from evergraph.ops import reduce_prod
from evergraph.ops import reduce_sum
from evergraph.ops import rint
from evergraph.ops import round
from evergraph.ops import rsqrt
from evergraph.ops import scalar_mul
from evergraph.ops import segment_max
from evergraph.ops import segment_mean
from evergraph.ops import segment_min
from evergraph.ops import segment_prod
from evergraph.ops import segment_sum
from evergraph.ops import sigmoid
from evergraph.ops import sign
from evergraph.ops import sin
from evergraph.ops import sinh
from evergraph.ops import sqrt
from evergraph.ops import square
from evergraph.ops import squared_difference
from evergraph.ops import subtract
from evergraph.ops import tan
from evergraph.ops import tanh
from evergraph.ops import truediv
from evergraph.ops import unsorted_segment_max
from evergraph.ops import unsorted_segment_mean
from evergraph.ops import unsorted_segment_min
from evergraph.ops import unsorted_segment_prod
from evergraph.ops import unsorted_segment_sqrt_n
from evergraph.ops import unsorted_segment_sum
from evergraph.ops import zeta
from evergraph.ops import range
from evergraph.ops import realdiv
from evergraph.ops import sparse_segment_mean
from evergraph.ops import sparse_segment_sqrt_n
from evergraph.ops import sparse_segment_sum
from evergraph.ops import sparse_matmul
from evergraph.ops import to_bfloat16
from evergraph.ops import to_complex128
from evergraph.ops import to_complex64
from evergraph.ops import to_double
from evergraph.ops import to_float
from evergraph.ops import to_int32
from evergraph.ops import to_int64
from evergraph.ops import truncatediv
from evergraph.ops import truncatemod
from evergraph.ops import newaxis
from evergraph.ops.io import matching_files
from evergraph.ops.io import read_file
from evergraph.ops.io import write_file
from evergraph.ops.strings import string_join
from evergraph.ops import quantized_concat
from evergraph.ops.parsing import FixedLenFeature
from evergraph.ops.parsing import FixedLenSequenceFeature
from evergraph.ops.parsing import SparseFeature
from evergraph.ops.parsing import VarLenFeature
from evergraph.ops.parsing import decode_csv
from evergraph.ops.parsing import parse_example
from evergraph.ops.parsing import parse_single_example
from evergraph.ops.parsing import parse_single_sequence_example
from evergraph.ops.parsing import decode_raw
from evergraph.ops.parsing import serialize_tensor
from evergraph.ops.parsing import parse_tensor
from evergraph.ops.parsing import encode_base64
from evergraph.ops.parsing import decode_base64
from evergraph.ops.parsing import decode_compressed
from evergraph.ops.parsing import decode_json_example
from evergraph.ops.strings import as_string
from evergraph.ops.strings import reduce_join
from evergraph.ops.strings import regex_replace
from evergraph.ops.strings import string_split
from evergraph.ops.strings import substr
from evergraph.ops.strings import strip as string_strip
from evergraph.ops.strings import to_number as string_to_number
from evergraph.ops.strings import to_hash_bucket as string_to_hash_bucket
from evergraph.ops.strings import to_hash_bucket_fast as string_to_hash_bucket_fast
from evergraph.ops.strings import to_hash_bucket_strong as string_to_hash_bucket_strong
from evergraph.ops.lookup import tables_initializer
from evergraph.ops.lookup import tables_initializer as initialize_all_tables
from evergraph.graph import SparseTensorSpec
from evergraph.graph import TensorSpec
from evergraph.graph import TypeSpec
from evergraph.data.datasets.results import OptionalSpec
from evergraph.ops.signal import fft
from evergraph.ops.signal import fft2d
from evergraph.ops.signal import fft3d
from evergraph.ops.signal import ifft
from evergraph.ops.signal import ifft2d
from evergraph.ops.signal import ifft3d
from evergraph.eager.callbacks import py_function
from evergraph.eager.concrete import wrap_function
from evergraph.eager.function import function
from evergraph.variables.module import Module
from evergraph.ops.queues import FIFOQueue
from evergraph.ops.queues import PaddingFIFOQueue
from evergraph.ops.queues import PriorityQueue
from evergraph.ops.queues import QueueBase
from evergraph.ops.queues import RandomShuffleQueue
from evergraph.ops.queues import ConditionalAccumulator
from evergraph.ops.queues import ConditionalAccumulatorBase
from evergraph.ops.queues import SparseConditionalAccumulator
from evergraph.ops.queues import FixedLengthRecordReader
from evergraph.ops.queues import IdentityReader
from evergraph.ops.queues import ReaderBase
from evergraph.ops.queues import TFRecordReader
from evergraph.ops.queues import TextLineReader
from evergraph.ops.queues import WholeFileReader
from evergraph.distribute import servers as _servers  # Lets sessions take grpc:// targets.
