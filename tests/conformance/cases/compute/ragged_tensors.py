"""tf.RaggedTensor, tf.ragged, and the string functions that return ragged rows."""
import numpy as np
import tensorflow as tf
from probe import raises, show

Ragged = tf.RaggedTensor
ROWS = [[3, 1, 4, 1], [], [5, 9, 2], [6], []]


def run(fetches, feed=None):
    with tf.Session() as session:
        return session.run(fetches, feed)


def report(*tensors):
    for value in run(tensors):
        print(value.dtype, value.shape, value.to_list() if hasattr(value, "to_list") else value.tolist())


def case_constructors():
    values = [3, 1, 4, 1, 5, 9, 2, 6]
    made = [
        Ragged.from_row_splits(values, [0, 4, 4, 7, 8, 8]),
        Ragged.from_row_lengths(values, [4, 0, 3, 1, 0]),
        Ragged.from_row_starts(values, [0, 4, 4, 7, 8]),
        Ragged.from_row_limits(values, [4, 4, 7, 8, 8]),
        Ragged.from_value_rowids(values, [0, 0, 0, 0, 2, 2, 2, 3], 5),
        Ragged.from_nested_row_splits(values, [[0, 1, 2], [0, 3, 8]]),
        tf.ragged.constant([[[1, 2]], [], [[3, 4], [5, 6]]], ragged_rank=1),
        tf.ragged.constant([["a"], ["b", "c"]]),
        tf.ragged.constant([[], []]),
    ]
    print([(each.shape.as_list(), each.ragged_rank) for each in made])
    report(*made, tf.ragged.constant([1, 2]), Ragged.from_value_rowids([1, 2], [0, 2]))
    raises("depth", lambda: tf.ragged.constant([[1], 2]), "same nesting depth")
    raises("falling", lambda: run(Ragged.from_row_splits([1, 2], tf.placeholder_with_default([0, 3, 2], [3]))))


def case_rows():
    rows, deep = tf.ragged.constant(ROWS), tf.ragged.constant([[[1], [2, 3]], [], [[4, 5, 6]]])
    report(rows.nrows(), rows.value_rowids(), rows.row_starts(), rows.row_limits(), rows.row_lengths())
    report(deep.bounding_shape(), deep.bounding_shape(2), deep.row_lengths(2), deep.flat_values, deep.values)
    report(tf.ragged.row_splits_to_segment_ids([0, 2, 2, 3]), tf.ragged.segment_ids_to_row_splits([0, 0, 2]))
    report(tf.ragged.range([3, 0, 2]), tf.ragged.range([0, 5], 8, [3, 2]), tf.ragged.range(2.0, [0.0, 3.0], -0.75))


def case_conversions():
    rows, deep = tf.ragged.constant(ROWS), tf.ragged.constant([[[1], [2, 3]], [], [[4, 5, 6]]])
    report(rows.to_tensor(), deep.to_tensor(-1), tf.ragged.constant([["a"], []]).to_tensor("-"))
    report(deep.to_sparse().indices, deep.to_sparse().dense_shape, Ragged.from_sparse(rows.to_sparse()))
    dense = [[5, 0, 7, 0], [0, 3, 0, 0], [0, 0, 0, 0]]
    report(Ragged.from_tensor(dense), Ragged.from_tensor(dense, [9, -1, 2]), Ragged.from_tensor(dense, padding=0))
    report(Ragged.from_tensor([dense], padding=0, ragged_rank=2))
    raises("gaps", lambda: run(Ragged.from_sparse(tf.SparseTensor([[0, 1]], [1], [1, 2]))), "not right-ragged")


def case_indexing_and_arithmetic():
    rows, deep = tf.ragged.constant(ROWS), tf.ragged.constant([[[1], [2, 3]], [], [[4, 5, 6]]])
    report(rows[0], rows[-2], rows[2, 1:], rows[1:3], rows[::2], rows[:, :2], rows[:, -2:], deep[0], deep[:, 1:])
    report(rows + 1, 10 - rows, rows * rows, -rows, rows > 2, rows // 2)
    report(tf.ragged.map_flat_values(tf.nn.embedding_lookup, tf.range(20)[:, None], rows))
    x = tf.constant([1.0, 2.0, 3.0])
    show("gradient", run(tf.convert_to_tensor(tf.gradients(Ragged.from_row_lengths(x, [1, 2]).to_tensor() ** 2, x)[0])))


def case_feeding():
    fed = tf.ragged.placeholder(tf.int32, 1, [])
    value = run({"twice": fed * 2}, {fed: tf.ragged.constant_value(ROWS)})["twice"]
    print(fed.shape, value, value.row_splits, value.ragged_rank)
    print(repr(tf.ragged.RaggedTensorValue(np.array([1]), np.array([0, 1]))))


def case_eager():
    tf.enable_eager_execution()
    rows = tf.ragged.constant(ROWS)
    print(rows, (rows + 1).to_list(), rows[2].numpy(), rows.to_tensor().shape)


def case_strings():
    lines = ["a b", "", "h\u00e9 c  d"]
    report(tf.strings.split(lines, result_type="RaggedTensor"), tf.string_split(lines, result_type="RaggedTensor"))
    report(tf.strings.split([lines], " ", result_type="RaggedTensor"), tf.strings.bytes_split(lines))
    codes, offsets = tf.strings.unicode_decode_with_offsets(lines, "UTF-8")
    report(codes, offsets, tf.strings.unicode_encode(codes, "UTF-8"), tf.strings.unicode_split(lines, "UTF-8"))
