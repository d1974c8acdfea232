import functools

from evergraph import tf


def test_a_long_chain_of_concatenations_needs_no_deep_stack(session):
    parts = [tf.data.Dataset.from_tensors(number) for number in range(1100)]
    joined = functools.reduce(tf.data.Dataset.concatenate, parts).batch(2000)
    assert session.run(joined.make_one_shot_iterator().get_next()).tolist() == list(range(1100))


def test_each_use_within_a_captured_dataset_keeps_its_own_seeded_stream(session):
    drawn = tf.data.Dataset.range(9).map(lambda _: tf.random_uniform([], 0, 1000, tf.int64, seed=3))
    pairs = tf.data.Dataset.zip((drawn, drawn))
    elements = tf.data.Dataset.range(2).flat_map(lambda _: pairs.take(2)).batch(4)
    first, second = session.run(elements.make_one_shot_iterator().get_next())
    assert first.tolist() == second.tolist() == [935, 985, 175, 238]  # As on 1.15.5.
