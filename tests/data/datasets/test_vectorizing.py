"""A map gives the same elements whether it runs on one at a time or on many."""

import numpy as np
import pytest

from evergraph import tf
from evergraph.data.datasets.stages.vectorizing import Vectorized

IMAGES = np.random.RandomState(0).randint(256, size=(11, 4, 5, 3), dtype="uint8")
LABELS = np.arange(11, dtype="int32") % 3


def floats(image):
    return tf.cast(image, tf.float32)


def pairs(line):
    parts = tf.string_split(tf.string_split([line]).values[1:], ":")
    return parts.indices, tf.string_to_number(tf.reshape(parts.values, parts.dense_shape))


FUNCTIONS = {
    "arithmetic": lambda x, n: (floats(x) / 255 - [0.1, 0.2, 0.3]) * floats(n),
    "constant": lambda x, n: (n + 1, "word", tf.shape(x), tf.size(x) * tf.rank(x)),
    "reshape": lambda x, n: tf.squeeze(tf.expand_dims(tf.reshape(x, [-1, 3]), -1), [2]),
    "axes": lambda x, n: tf.reverse(tf.transpose(x, [2, 0, 1]), [0, -1]),
    "reductions": lambda x, n: (tf.reduce_sum(floats(x), 0), tf.reduce_max(x), tf.argmax(floats(x), 1)),
    "slices": lambda x, n: (x[1:, ::-2, 0], x[..., None, -1], tf.slice(x, [1, 0, 1], [2, -1, 1])),
    "joins": lambda x, n: (tf.concat([x, IMAGES[0]], 1), tf.stack([n, 7]), tf.unstack(x, axis=2)[1]),
    "padding": lambda x, n: tf.tile(tf.pad(x, [[1, 0], [0, 2], [0, 0]], "REFLECT"), [1, 2, 1]),
    "indices": lambda x, n: (tf.one_hot(n, 3), tf.gather([5, 6, 7], n), tf.gather(x, [2, 0], axis=1)),
    "select": lambda x, n: tf.where(n > 0, floats(x), -floats(x)),
    "cond": lambda x, n: tf.cond(n > 0, lambda: tf.cond(n > 1, lambda: x[::-1], lambda: x), lambda: x * 0),
    "shared cond": lambda x, n: tf.cond(tf.size(x) > 5, lambda: n + 1, lambda: 3),
    "no rule": lambda x, n: tf.cumsum(floats(x) + 1, 1),
    "seeded": lambda x, n: floats(x) * 2 + tf.random_uniform([3], seed=1) + 1,
    "crop": lambda x, n: tf.random_crop(floats(x), [2, 3, 3], seed=1),
    "split": lambda x, n: (tf.split(x, 2)[1], tf.split(x, [1, -1], -1)[1]),
    "libsvm": lambda x, n: pairs(tf.as_string(n) + " 4:0.5  " + tf.as_string(n * 70) + ":2"),
    "strings": lambda x, n: tf.string_to_number(tf.as_string(n)),
}


def batches(dataset, session):
    element, found = dataset.make_one_shot_iterator().get_next(), []
    while True:
        try:
            found.append(session.run(element))
        except tf.errors.OutOfRangeError:
            return found
        except tf.errors.InvalidArgumentError:
            found.append("failed")


@pytest.fixture
def group_results(monkeypatch):
    results, call = [], Vectorized.__call__
    monkeypatch.setattr(Vectorized, "__call__", lambda *given: results.append(call(*given)) or results[-1])
    return results


def one_at_a_time(dataset, session, monkeypatch):
    monkeypatch.setattr(Vectorized, "bound", lambda *given: None)
    return batches(dataset, session)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_group_gives_what_its_elements_give(name, session, group_results, monkeypatch):
    dataset = tf.data.Dataset.from_tensor_slices((IMAGES, LABELS)).map(FUNCTIONS[name]).batch(4)
    together = batches(dataset, session)
    assert len(group_results) == 3 and all(group_results)
    np.testing.assert_equal(together, one_at_a_time(dataset, session, monkeypatch))


def test_a_map_before_a_shuffle_reads_ahead_in_groups(session, group_results, monkeypatch):
    dataset = tf.data.Dataset.range(300).map(lambda n: n * n).shuffle(20, seed=1).batch(100)
    together = batches(dataset, session)
    assert group_results and all(group_results)
    np.testing.assert_equal(together, one_at_a_time(dataset, session, monkeypatch))


def test_a_failed_group_does_not_use_up_seeded_numbers(session, group_results, monkeypatch):
    def ramp_sum(n):
        # The ramps differ in length, so they cannot be stacked.
        return tf.reduce_sum(tf.range(tf.random_uniform([], 2, 99, tf.int64, seed=1))) * n + 1

    dataset = tf.data.Dataset.range(12).map(ramp_sum).batch(4)
    together = batches(dataset, session)
    assert group_results == [None] * 3
    np.testing.assert_equal(together, one_at_a_time(dataset, session, monkeypatch))


def test_unseeded_numbers_differ_between_the_elements_of_a_group(session, group_results):
    (batch,) = batches(tf.data.Dataset.range(50).map(lambda n: tf.random_normal([2])).batch(50), session)
    assert all(group_results) and group_results
    assert len(set(batch.flat)) > 95


def test_lines_with_other_numbers_of_tokens_are_not_mixed(session):
    lines = ["a b", "c d", "e", "f g h"] * 40
    dataset = tf.data.Dataset.from_tensor_slices(lines).map(
        lambda line: tf.strings.split([line]).values + "!"
    )

    assert [b" ".join(words).decode().replace("!", "") for words in batches(dataset, session)] == lines
