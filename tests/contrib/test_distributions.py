"""Where contrib's distributions correct 1.15.5."""

import gc
import weakref

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context

ds = tf.contrib.distributions


def test_kumaraswamy_entropy_is_the_mean_surprise(session):
    distribution = ds.Kumaraswamy([1.5, 3.0], 2.0)
    surprise = -tf.reduce_mean(distribution.log_prob(distribution.sample(50000, seed=1)), 0)

    np.testing.assert_allclose(*session.run([distribution.entropy(), surprise]), atol=0.02)


def test_same_family_mixture_follows_its_seed_and_picks_for_each_member(session):
    parts = ds.Normal(np.tile(np.float32([-9, 9]), [20, 1]), 1.0)
    mixture = ds.MixtureSameFamily(ds.Categorical([0.0, 0.0]), parts)

    first, second = session.run([mixture.sample(seed=1), mixture.sample(seed=1)])

    assert first.tolist() == second.tolist()
    assert set(np.sign(first)) == {-1, 1}


def test_eager_bijector_follows_its_variables_and_keeps_no_dead_results():
    with context.eager_mode():
        scale, x = tf.Variable(2.0), tf.constant(3.0)
        bijector = ds.bijectors.Inline(lambda x: x * scale, forward_min_event_ndims=0)
        y = bijector.forward(x)
        scale.assign(5.0)

        assert bijector.inverse(y) is x
        assert bijector.forward(x).numpy() == 15

        source = weakref.ref(x)
        del x, y
        gc.collect()
        assert source() is None
