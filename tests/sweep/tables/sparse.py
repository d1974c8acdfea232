"""tf.sparse and tf.sets."""

import numpy as np
import tensorflow as tf

from tests.sweep import const, given, indices, nonzero, raw, strings, sweep

ORDERED = [[0, 0], [0, 2], [2, 1], [2, 2]]
OTHER = [[0, 2], [1, 0], [2, 1], [2, 3]]
SHUFFLED = [[2, 1], [0, 2], [2, 2], [0, 0]]
REAL = ("float32", "int64")
FEW = ("float32", "int32", "string")


def ints(value):
    return given(value, "int32")


def matrix(values, places=ORDERED, shape=(3, 4)):
    return tf.SparseTensor(places, values, shape)


def of_matrix(function, places=ORDERED):
    """Give `function` a sparse matrix with the first argument as its values."""
    return lambda values, *args, **kwargs: function(matrix(values, places), *args, **kwargs)


def of_matrices(function):
    return lambda a, b, *args, **kwargs: function(matrix(a), matrix(b, OTHER), *args, **kwargs)


def to_dense(values, places, **options):
    return tf.sparse.to_dense(matrix(values, places), **options)


sweep(
    "to_dense",
    to_dense,
    [
        ([4], const(ORDERED)),
        ([4], const(SHUFFLED), {"validate_indices": False, "default_value": given(7)}),
        ([4], const(SHUFFLED)),
        ([2], const([[0, 1], [0, 1]])),
        ([1], const([[0, 4]])),
    ],
    dtypes=REAL,
)
sweep("to_dense strings", to_dense, [(strings([4]), const(ORDERED))])
sweep(
    "sparse_to_dense",
    tf.sparse_to_dense,
    [(ints([1, 3]), const([5]), [], -1.0), (ints(1), ints([3]), [])],
    gradients=0,
)
sweep("from_dense", tf.sparse.from_dense, [given([[0, 2], [3, 0]])], dtypes=REAL)
sweep("eye", tf.sparse.eye, [3, (ints(2), 3, tf.int32)])
sweep("to_indicator", of_matrix(tf.sparse.to_indicator), [(ints([3, 0, 1, 1]), 5)], ops="count")
sweep(
    "merge",
    lambda ids, values: [
        tf.sparse_merge(matrix(ids), matrix(values), 5),
        tf.sparse_merge([matrix(ids), matrix(ids + 1)], matrix(values), [5, 6], already_sorted=True),
    ],
    [(ints([3, 0, 4, 1]), [4])],
)
sweep(
    "mask",
    lambda x: tf.sparse.mask(tf.IndexedSlices(x, tf.constant([5, 1, 3])), [1, 4]),
    [[3, 2]],
    gradients=0,
)

sweep("reorder", of_matrix(tf.sparse.reorder, SHUFFLED), [[4]], dtypes=FEW)
sweep(
    "reshape",
    of_matrix(tf.sparse.reshape),
    [([4], const([2, -1, 2])), ([4], ints([12])), ([4], const([5])), ([4], ints([5, -1]))],
)
sweep("transpose", of_matrix(tf.sparse.transpose), [[4], ([4], const([1, 0]))], dtypes=FEW)
sweep("expand_dims", of_matrix(tf.sparse.expand_dims), [[4], ([4], 1)], shapes=("known",), ops="count")
sweep(
    "reset_shape",
    of_matrix(tf.sparse.reset_shape),
    [[4], ([4], const([5, 4])), ([4], const([2, 4])), ([4], ints([3, 5])), ([4], ints([3, 3]))],
    ops="count",
)
sweep(
    "retain",
    of_matrix(tf.sparse.retain),
    [([4], const([True, False, False, True])), ([4], const([True]))],
    dtypes=FEW,
)
sweep("slice", of_matrix(tf.sparse.slice), [([4], const([0, 1]), const([9, 2]))], dtypes=FEW)
sweep(
    "split",
    lambda x, axis: tf.sparse.split(sp_input=matrix(x), num_split=3, axis=axis),
    [([4], 0), ([4], 1)],
    gradients=0,
)
sweep("fill_empty_rows", of_matrix(tf.sparse.fill_empty_rows, SHUFFLED), [([4], [])], dtypes=FEW)
sweep(
    "concat",
    of_matrices(lambda a, b, axis: tf.sparse.concat(axis, [a, b])),
    [([4], [4], 0), ([4], [4], -1)],
    dtypes=FEW,
)
sweep(
    "concat expanding",
    lambda a, b, expand: tf.sparse.concat(
        1, [matrix(a), matrix(b, shape=[5, 3])], expand_nonconcat_dim=expand
    ),
    [([4], [4], True), ([4], [4], False)],
    ops=False,
)
sweep(
    "cross",
    lambda a, b, dense: tf.sparse.cross([dense, matrix(a), matrix(b, OTHER)]),
    [(strings([4]), indices([4], 9), strings([3, 2]))],
)
sweep(
    "cross_hashed",
    lambda a, dense, *options: tf.sparse.cross_hashed([matrix(a), dense], *options),
    [(strings([4]), ints([[1], [2], [-3]])), (indices([4], 9), strings([3, 2]), 100, 7)],
)

sweep("add", of_matrices(tf.sparse.add), [([4], [4]), ([4], [4], 1)], dtypes=REAL)
sweep("add dense", of_matrix(tf.sparse.add), [([4], [3, 4]), ([4], [2, 4])], dtypes=REAL)
sweep("maximum", of_matrices(tf.sparse.maximum), [([4], [4])], dtypes=REAL, gradients=0)
sweep("minimum", of_matrices(tf.sparse.minimum), [([4], [4])], dtypes=REAL, gradients=0)
FACTORS = [([4], nonzero(shape)) for shape in ([3, 4], [3, 1], [4], [1, 3, 4])]
sweep("multiply", of_matrix(lambda a, b: a * b), FACTORS, dtypes=REAL)
sweep("divide", of_matrix(lambda a, b: a / b), FACTORS, dtypes=REAL)
sweep("scale", of_matrix(lambda a, b: [a * b, a.__div__(b)]), [([4], nonzero([]))], dtypes=REAL, gradients=0)
sweep(
    "SparseDenseCwiseAdd",
    lambda v, x: raw("SparseDenseCwiseAdd")(ORDERED, v, [3, 4], x),
    [([4], [4])],
    gradients=0,
)
for name, places in (("sorted", ORDERED), ("shuffled", [[2, 1], [0, 2], [2, 1], [0, 0]])):
    sweep(
        "matmul " + name,
        of_matrix(tf.sparse.sparse_dense_matmul, places),
        [
            ([4], [4, 2]),
            ([4], [3, 2], True),
            ([4], [2, 4], False, True),
            ([4], [2, 3], True, True),
            ([4], [3, 2]),
        ],
        dtypes=("float32", "float64", "int32"),
    )
# 1.15.5 does not conjugate the sparse operand, so tests/ops/sparse checks that.
sweep(
    "matmul complex",
    of_matrix(tf.sparse.matmul),
    [([4], [4, 2]), ([4], [2, 4], False, True)],
    dtypes=("complex64",),
)
sweep(
    "matmul bounds",
    lambda places, values, b: tf.sparse.matmul(matrix(values, places), b),
    [(given([place], "int64"), [1], [4, 2]) for place in ([2, 3], [0, 4], [3, 0], [-1, 0])],
)
sweep("matmul no entries", of_matrix(tf.sparse.matmul, np.zeros([0, 2], np.int64)), [([0], [4, 2])])
for name in ("reduce_sum", "reduce_max", "reduce_sum_sparse", "reduce_max_sparse"):
    cases = [[4], ([4], -1), ([4], {"reduction_axes": [0], "keep_dims": True}), ([4], ints([1]))]
    sweep(name, of_matrix(getattr(tf.sparse, name), SHUFFLED), cases, dtypes=REAL)
sweep("softmax", of_matrix(tf.sparse.softmax), [[4]], dtypes=("float32", "float64"))

sweep(
    "serialize_sparse", of_matrix(tf.serialize_sparse), [[4]], dtypes=(*FEW, "bool", "float16"), gradients=0
)
sweep("serialize_many_sparse", of_matrix(tf.serialize_many_sparse), [[4]], dtypes=FEW, gradients=0)
sweep(
    "deserialize_many_sparse",
    of_matrix(lambda x: tf.deserialize_many_sparse(tf.serialize_many_sparse(x), x.dtype, 2)),
    [[4]],
    dtypes=FEW,
    gradients=0,
)
sweep(
    "deserialize checks",
    of_matrix(lambda x, dtype, end: tf.deserialize_many_sparse(tf.serialize_many_sparse(x) + end, dtype)),
    [([4], tf.float32, ""), ([4], tf.int32, ""), ([4], tf.float32, "garbage")],
    gradients=0,
)
sweep(
    "DeserializeSparse",
    of_matrix(lambda x: raw("DeserializeSparse")(tf.serialize_sparse(x), dtype=x.dtype)),
    [[4]],
    gradients=0,
)

MEMBERS = indices([4], 3)
for name in ("intersection", "union", "difference"):
    operation = getattr(tf.sets, name)
    sweep(
        name,
        operation,
        [
            (indices([2, 2, 4], 5), indices([2, 2, 3], 5)),
            (strings([2, 4]), strings([2, 3])),
            ([2, 2], [2, 2]),
        ],
    )
    sweep(name + " sparse", of_matrices(operation), [(MEMBERS, MEMBERS)])
    sweep(
        name + " mixed", of_matrix(operation), [(MEMBERS, indices([3, 2], 3)), (MEMBERS, indices([2, 2], 3))]
    )
sweep("set size", of_matrix(tf.sets.size), [ints([1, 1, 2, 3]), strings([4])])
sweep(
    "edit_distance", of_matrices(tf.edit_distance), [(MEMBERS, MEMBERS), (strings([4]), strings([4]), False)]
)
