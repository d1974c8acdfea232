"""tf.sparse"""

from evergraph.ops.sparse import sparse_dense_matmul
from evergraph.ops.sparse import sparse_dense_matmul as matmul
from evergraph.graph import SparseTensor
from evergraph.ops.sparse import add
from evergraph.ops.sparse import maximum
from evergraph.ops.sparse import minimum
from evergraph.ops.sparse import eye
from evergraph.ops.sparse import from_dense
from evergraph.ops.sparse import mask
from evergraph.ops.sparse import merge
from evergraph.ops.sparse import placeholder
from evergraph.ops.sparse import to_dense
from evergraph.ops.sparse import to_indicator
from evergraph.ops.sparse import concat
from evergraph.ops.sparse import cross
from evergraph.ops.sparse import cross_hashed
from evergraph.ops.sparse import expand_dims
from evergraph.ops.sparse import reorder
from evergraph.ops.sparse import reset_shape
from evergraph.ops.sparse import reshape
from evergraph.ops.sparse import transpose
from evergraph.ops.sparse import reduce_max
from evergraph.ops.sparse import reduce_max_sparse
from evergraph.ops.sparse import reduce_sum
from evergraph.ops.sparse import reduce_sum_sparse
from evergraph.ops.sparse import softmax
from evergraph.ops.sparse import fill_empty_rows
from evergraph.ops.sparse import retain
from evergraph.ops.sparse import slice
from evergraph.ops.sparse import split
from evergraph.ops import sparse_segment_mean as segment_mean
from evergraph.ops import sparse_segment_sqrt_n as segment_sqrt_n
from evergraph.ops import sparse_segment_sum as segment_sum
from evergraph.ops.queues import SparseConditionalAccumulator
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
