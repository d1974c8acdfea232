"""`tensorflow.python.ops.gen_sparse_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export

__getattr__ = op_builders(
    __name__,
    """AddManySparseToTensorsMap AddSparseToTensorsMap DeserializeManySparse DeserializeSparse
    SerializeManySparse SerializeSparse SparseAdd SparseAddGrad SparseConcat SparseCross
    SparseDenseCwiseAdd SparseDenseCwiseDiv SparseDenseCwiseMul SparseFillEmptyRows
    SparseFillEmptyRowsGrad SparseReduceMax SparseReduceMaxSparse SparseReduceSum SparseReduceSumSparse
    SparseReorder SparseReshape SparseSlice SparseSliceGrad SparseSoftmax SparseSparseMaximum
    SparseSparseMinimum SparseSplit SparseTensorDenseAdd SparseTensorDenseMatMul SparseToDense
    TakeManySparseFromTensorsMap""",
)
