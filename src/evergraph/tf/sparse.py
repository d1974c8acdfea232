"""tf.sparse"""

from evergraph.ops.sparse import sparse_dense_matmul
from evergraph.ops.sparse import sparse_dense_matmul as matmul
from evergraph.graph import SparseTensor
