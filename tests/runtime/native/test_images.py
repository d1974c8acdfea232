"""Image ops with native kernels of their own. They must give the bits of PyTorch's."""

import numpy as np
import pytest
import tensorflow as tf

from evergraph.runtime import hot_kernels
from evergraph.runtime.backends.native import image_kernels


@pytest.fixture
def both(monkeypatch):
    """A function's result in a dataset, once it has been checked to be the same when hot."""
    calls, call = [], image_kernels._call
    monkeypatch.setattr(image_kernels, "_call", lambda *words: calls.append(call(*words)))

    def run(function, images):
        results = []
        for elements in np.inf, 0:
            monkeypatch.setattr(hot_kernels, "_HOT_ELEMENTS", elements)
            with tf.Session() as session:
                dataset = tf.data.Dataset.from_tensors(images).map(function)
                results.append(session.run(dataset.make_one_shot_iterator().get_next()))
        np.testing.assert_array_equal(*results, strict=True)
        return len(calls)

    return run


@pytest.mark.parametrize("options", [{}, {"align_corners": True}, {"half_pixel_centers": True}])
@pytest.mark.parametrize(("dtype", "channels"), [("uint8", 3), ("float32", 1), ("float32", 4)])
def test_bilinear_resizing(both, dtype, channels, options):
    images = (np.random.RandomState(0).rand(2, 37, 23, channels) * 255).astype(dtype)
    assert both(lambda x: tf.image.resize_bilinear(x[:, ::-1], [16, 51], **options), images) == 1


@pytest.mark.parametrize(
    "function",
    [
        lambda x: tf.image.adjust_hue(x, -0.3),
        lambda x: tf.image.adjust_saturation(x, 1.7),
        tf.image.rgb_to_hsv,
        tf.image.hsv_to_rgb,
    ],
    ids=["hue", "saturation", "to hsv", "to rgb"],
)
def test_colours_with_ties_and_numbers_out_of_range(both, function):
    corners = np.stack(np.meshgrid(*[[0, 0.5, 1, -0.25, 3, np.nan, np.inf]] * 3), -1).reshape(-1, 3)
    pixels = np.concatenate([corners, np.random.RandomState(0).rand(5000, 3)])
    assert both(function, pixels.astype(np.float32)[None]) == 1


def test_a_bad_size_has_its_usual_error(always, session):
    images, size = tf.placeholder(tf.uint8), tf.placeholder(tf.int32, [2])
    with pytest.raises(tf.errors.InvalidArgumentError, match="must be positive"):
        session.run(tf.image.resize_bilinear(images, size), {images: np.ones((1, 2, 2, 3)), size: [0, 4]})
