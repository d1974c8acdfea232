import numpy as np
import tensorflow as tf

from tests.sweep import DTYPE, const, given, raw, sweep

TYPES = ("float32", "int64", "bool", "string")
ANY = -1


def ints(*values):
    return given(np.array(values, np.int32))


def row(name, function, cases, dtypes=TYPES, gradients=1, ops=True):
    sweep(name, function, cases, dtypes=dtypes, gradients=gradients, ops=ops)


def listed(x, shape=ANY):
    return raw("TensorListFromTensor")(x, shape)


def reserved(dtype, count, shape=ANY):
    return raw("TensorListReserve", element_dtype=dtype)(shape, count)


def stacked(handle, dtype, shape=ANY, **attrs):
    return raw("TensorListStack", element_dtype=dtype, **attrs)(handle, shape)


def get(handle, index, dtype, shape=ANY):
    return raw("TensorListGetItem", element_dtype=dtype)(handle, index, shape)


put = raw("TensorListSetItem")

row(
    "from_tensor_and_stack",
    lambda x, shape, **attrs: stacked(listed(x, shape), x.dtype, **attrs),
    [
        ([3, 2], const([2])),
        ([3, 2], const([-1]), {"num_elements": 3}),
        ([3], ANY, {"num_elements": 2}),
        ([0, 2], const([2])),
        ([0, 2], ANY),
    ],
)
row(
    "get_item",
    lambda x, index: get(listed(x, [2]), index, x.dtype),
    [([3, 2], 2), ([3, 2], 3), ([3, 2], -1), ([600, 2], 513)],
)
row(
    "get_other_dtype",
    lambda x, dtype: get(listed(x), 0, dtype),
    [([3, 2], tf.float64), ([3, 2], DTYPE)],
    ("float32",),
)


def written_twice(x, y):
    """A write leaves the list that it was given as it was."""
    first = put(reserved(x.dtype, 300), 1, x)
    second = put(put(first, 1, y), 299, x)
    return stacked(first, x.dtype), stacked(second, x.dtype), get(first, 0, x.dtype)


row("set_item", written_twice, [([2], [2]), ([2], [3])], ("float32", "int32"))
row(
    "set_outside",
    lambda x, index: stacked(put(reserved(x.dtype, 2), index, x), x.dtype),
    [([2], 2), ([2], -1), ([2], 0)],
    ("float32",),
)
row(
    "unset_elements",
    lambda dtype, made, read: stacked(reserved(dtype, 2, made), dtype, read),
    [(DTYPE, const([3]), ANY), (DTYPE, const([-1, 2]), const([1, -1])), (DTYPE, const([-1]), ANY)],
    ("float32", "int32"),
)


def pushed_and_popped(x, y, capacity):
    handle = raw("EmptyTensorList", element_dtype=x.dtype)(ANY, capacity)
    handle = raw("TensorListPushBack")(raw("TensorListPushBack")(handle, x), y)
    rest, last = raw("TensorListPopBack", element_dtype=x.dtype)(handle, ANY)
    return last, raw("TensorListLength")(rest), raw("TensorListLength")(handle), stacked(rest, x.dtype)


row("push_and_pop", pushed_and_popped, [([2], [3], -1), ([], [], 2), ([2], [2], 1)])
row(
    "pop_empty",
    lambda x: raw("TensorListPopBack", element_dtype=x.dtype)(listed(x), ANY)[1],
    [[0, 2], [1, 2]],
    ops="count",
)
row(
    "element_shape",
    lambda shape: raw("TensorListElementShape", shape_type=tf.int64)(reserved(tf.float32, 1, shape)),
    [const([2, -1]), ANY],
    ("float32",),
)
row(
    "resize",
    lambda x, size: stacked(raw("TensorListResize")(listed(x, [2]), size), x.dtype),
    [([3, 2], 2), ([3, 2], 5), ([3, 2], -1)],
    ("float32", "int32"),
)
row(
    "gather",
    lambda x, at: raw("TensorListGather", element_dtype=x.dtype)(listed(x, [2]), at, ANY),
    [([3, 2], ints(2, 0)), ([3, 2], ints()), ([3, 2], ints(3))],
    ops="count",
)
SCATTERS = [([2, 3], ints(3, 0)), ([2, 3], ints(1)), ([2, 3], ints(0, -1))]
row("scatter", lambda x, at: stacked(raw("TensorListScatter")(x, at, [3]), x.dtype), SCATTERS, ("float32",))
row(
    "scatter_v2",
    lambda x, at, count: stacked(raw("TensorListScatterV2")(x, at, ANY, count), x.dtype),
    [(*SCATTERS[0], count) for count in (-1, 6, 3)],
    ("float32",),
)
row(
    "scatter_into",
    lambda old, x, at: stacked(raw("TensorListScatterIntoExistingList")(listed(old), x, at), x.dtype),
    [([5, 3], *SCATTERS[0])],
)
row(
    "scatter_past_the_end",
    lambda old, x, at: stacked(raw("TensorListScatterIntoExistingList")(listed(old), x, at), x.dtype),
    [([3, 3], *SCATTERS[0])],
    gradients=0,  # 1.15.5's has too many rows.
)


def split(x, lengths):
    return raw("TensorListSplit")(x, [-1, 2], tf.constant(lengths, tf.int64))


row(
    "split_and_concat",
    lambda x, lengths: raw("TensorListConcat", element_dtype=x.dtype)(split(x, lengths)),
    [([5, 2], const([2, 0, 3])), ([5, 2], const([2, 2])), ([5, 2], const([6, -1]))],
    ("float32", "int64"),  # 1.15.5 loses some strings here.
)
row(
    "concat_with_unset",
    lambda x, leading: raw("TensorListConcatV2", element_dtype=x.dtype)(
        raw("TensorListResize")(split(x, [1, 2]), 3), [-1, 2], tf.constant(leading, tf.int64)
    ),
    [([3, 2], const([1, 2, 4])), ([3, 2], const([]))],
    ("float32",),
)
row(
    "concat_lists",
    lambda x, y: stacked(raw("TensorListConcatLists", element_dtype=x.dtype)(listed(x), listed(y)), x.dtype),
    [([2, 3], [1, 3])],
    gradients=0,
)


row(
    "FakeParam",
    lambda dtype, shape: tf.shape_n([raw("FakeParam", dtype=dtype, shape=shape)()]),
    [(DTYPE, const([2, 3])), (DTYPE, const([None, 3]))],
    ("float32",),
)


def pushed_to_each(x, y, more):
    both = stacked(put(put(reserved(tf.variant, 2), 0, listed(x)), 1, listed(y)), tf.variant)
    handles = listed(raw("TensorListPushBackBatch")(both, more))
    return [stacked(get(handles, index, tf.variant), x.dtype) for index in range(2)]


row("push_back_batch", pushed_to_each, [([2, 3], [1, 3], [2, 3])], ("float32",), 0)
