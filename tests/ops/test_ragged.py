import pytest
import tensorflow as tf


def test_a_ragged_tensor_that_follows_from_constants_is_listed_without_a_session():
    assert (tf.ragged.constant([[1, 2], [], [3]]) + 1).to_list() == [[2, 3], [], [4]]
    assert tf.strings.split(["a b", "c"], result_type="RaggedTensor").to_list() == [[b"a", b"b"], [b"c"]]


@pytest.mark.parametrize(
    "make",
    [
        lambda: tf.RaggedTensor.from_row_splits(tf.placeholder_with_default([1, 2], [2]), [0, 2]),
        lambda: tf.RaggedTensor.from_row_splits(tf.random_uniform([2]), [0, 2]),
        lambda: tf.RaggedTensor.from_row_splits([1, 2], tf.identity([0, 3, 2])),
    ],
    ids=["fed", "random", "invalid"],
)
def test_any_other_needs_a_session(make):
    rows = make()
    with pytest.raises(ValueError, match="Run it in a session"):
        rows.to_list()
