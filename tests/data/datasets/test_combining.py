import functools

from evergraph import tf


def test_a_long_chain_of_concatenations_needs_no_deep_stack(session):
    parts = [tf.data.Dataset.from_tensors(number) for number in range(1100)]
    joined = functools.reduce(tf.data.Dataset.concatenate, parts).batch(2000)
    assert session.run(joined.make_one_shot_iterator().get_next()).tolist() == list(range(1100))
