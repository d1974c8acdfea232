"""The generator itself, and the ops without a seed, which no recording can pin down."""

import numpy as np
import pytest
import tensorflow as tf
import torch
from scipy import stats

from evergraph.ops.random.philox import Philox

pytestmark = pytest.mark.usefixtures("real_entropy")


def test_philox_gives_the_published_answer_for_zeros():
    assert Philox(0, 0).words(4).tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]


def test_seeking_agrees_with_reading_across_a_carry():
    start = Philox.from_seeds(2**40 + 3, 9).skip(2**32 - 2)

    assert start.blocks_at(np.arange(5)).ravel().tolist() == start.words(20).tolist()


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        (tf.random_uniform, stats.uniform()),
        (tf.random_normal, stats.norm()),
        (tf.truncated_normal, stats.truncnorm(-2, 2)),
        (lambda shape: tf.random_gamma(shape, 0.7), stats.gamma(0.7)),
    ],
)
@pytest.mark.parametrize("count", [20_000, 200_000])
def test_unseeded_values_have_the_right_distribution(session, sample, expected, count):
    assert stats.kstest(session.run(sample([count])), expected.cdf).pvalue > 1e-9


def test_unseeded_ops_neither_follow_nor_disturb_torchs_seed():
    draws = tf.random_uniform([8]), tf.random_shuffle(tf.range(50))
    results = []
    for _ in range(2):
        state = torch.manual_seed(0).get_state()
        with tf.Session() as session:
            results.append(session.run(draws))
        assert torch.equal(torch.get_rng_state(), state)

    assert not any(map(np.array_equal, *results))
    assert sorted(results[0][1]) == list(range(50))


@pytest.mark.parametrize(
    ("options", "error", "complaint"),
    [
        ({"unigrams": [1.0, 2.0]}, tf.errors.InvalidArgumentError, "there are 2 weights"),
        ({"unigrams": [1.0, 0.0, 0.0]}, tf.errors.InvalidArgumentError, "range is too small"),
        ({"vocab_file": "no/such.csv"}, tf.errors.NotFoundError, "no/such.csv"),
    ],
)
def test_unusable_unigrams_are_refused(session, options, error, complaint):
    candidates = tf.nn.fixed_unigram_candidate_sampler([[0]], 1, 2, True, 3, **options)

    with pytest.raises(error, match=complaint):
        session.run(candidates)


def test_large_unseeded_draws_do_not_repeat(session):
    draw = tf.random_uniform([300_001])
    values = np.concatenate([session.run(draw), session.run(draw)])

    assert len(np.unique(values)) > 0.95 * len(values)
