"""Where 1.15.5 is wrong, or draws unseeded numbers, so that nothing can be recorded."""

import numpy as np
import tensorflow as tf


def test_a_box_without_area_is_chosen_once(session):
    boxes = np.float32([[0, 0, 0, 0], [0, 0, 1, 1]])
    assert session.run(tf.image.non_max_suppression(boxes, [0.9, 0.1], 5)).tolist() == [0, 1]


def test_uniform_noise_around_a_glimpse_spans_all_channels(session):
    image = np.float32([[[[0, 9]]]])
    noise = session.run(tf.image.extract_glimpse(image, [30, 30], [[99.0, 99.0]]))[..., 0]
    assert 0 <= noise.min() < 1 and 8 < noise.max() <= 9
