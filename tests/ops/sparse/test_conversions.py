import pytest
import tensorflow as tf

from evergraph.graph import apply_op


def test_a_named_placeholder_names_its_three_parts():
    x = tf.sparse_placeholder(tf.float32, [None, 3], name="x")

    assert [x.indices.name, x.values.name, x.dense_shape.name] == ["x/indices:0", "x/values:0", "x/shape:0"]
    assert x.indices.shape.as_list() == [None, 2]


def test_a_placeholder_with_a_known_shape_can_still_be_fed_one(session):
    x = tf.sparse_placeholder(tf.int32, [2, 2])

    dense = session.run(tf.sparse_tensor_to_dense(x), {x: ([[1, 0]], [7], [2, 2])})

    assert (x.shape.as_list(), dense.tolist()) == ([2, 2], [[0, 0], [7, 0]])


def test_unordered_entries_are_reported_with_the_repair(session):
    dense = tf.sparse.to_dense(tf.SparseTensor([[1, 0], [0, 1]], [5, 6], [2, 2]))
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"\[0,1\] is out of order.*tf.sparse.reorder"):
        session.run(dense)


def test_a_variant_carries_a_sparse_tensor_whole(session):
    packed = tf.serialize_sparse(tf.SparseTensor([[1]], [7], [3]), out_type=tf.variant)
    unpacked = apply_op("DeserializeSparse", [packed], dtype=tf.int32)

    assert (packed.dtype, packed.shape.as_list()) == (tf.variant, [3])
    assert [part.tolist() for part in session.run(unpacked)] == [[[1]], [7], [3]]
