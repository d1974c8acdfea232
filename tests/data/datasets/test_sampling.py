import numpy as np
import pytest

from evergraph import tf


@pytest.mark.parametrize("initial", [None, [0.75, 0.25]])
def test_rejection_resample_reaches_the_target_distribution(session, initial):
    resample = tf.data.experimental.rejection_resample(lambda n: n // 3, [0.5, 0.5], initial, seed=1)
    dataset = tf.data.Dataset.range(4).repeat().apply(resample).batch(600)
    classes, numbers = session.run(dataset.make_one_shot_iterator().get_next())
    assert np.array_equal(classes, numbers // 3)
    assert 0.43 < classes.mean() < 0.57
