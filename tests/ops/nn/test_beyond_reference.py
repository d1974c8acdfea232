"""What 1.15.5 cannot compute on a CPU, or gets wrong, checked against first principles."""

import numpy as np
import pytest
import tensorflow as tf


def draw(*shape):
    return np.random.RandomState(sum(shape)).randn(*shape)


def assert_slope_matches_differences(session, function, value):
    x = tf.placeholder(tf.float64, value.shape)
    y = function(x)
    loss = tf.reduce_sum(y * draw(*y.shape.as_list()))
    step = np.random.RandomState(0).randn(*value.shape) * 1e-6

    slope = session.run(tf.gradients(loss, x)[0], {x: value})

    difference = session.run(loss, {x: value + step}) - session.run(loss, {x: value - step})
    assert (slope * step).sum() * 2 == pytest.approx(difference, rel=1e-5)


def test_grouped_convolution_filters_each_group_of_channels_by_itself(session):
    x, w = draw(2, 4, 5, 4), draw(3, 3, 2, 6)
    halves = [tf.nn.conv2d(a, b, 2, "SAME") for a, b in zip(np.split(x, 2, -1), np.split(w, 2, -1))]

    grouped, joined = session.run([tf.nn.conv2d(x, w, 2, "SAME"), tf.concat(halves, -1)])

    np.testing.assert_allclose(grouped, joined)


SLIDING = {
    "dilated input": (lambda x: tf.nn.conv2d(x, draw(2, 3, 2, 2), 1, "SAME", dilations=3), (1, 5, 6, 2)),
    "dilated filter": (lambda w: tf.nn.conv2d(draw(1, 5, 6, 2), w, 1, "SAME", dilations=3), (2, 3, 2, 2)),
    "window wider than the image": (lambda x: tf.nn.avg_pool(x, [4, 7], [1, 3], "SAME"), (1, 5, 6, 2)),
    "window wider than the volume": (lambda x: tf.nn.avg_pool3d(x, 4, 2, "SAME"), (1, 3, 2, 5, 2)),
}


@pytest.mark.parametrize("case", SLIDING)
def test_sliding_window_gradients_match_finite_differences(session, case):
    function, shape = SLIDING[case]
    assert_slope_matches_differences(session, function, draw(*shape))


def test_ctc_loss_v2_ignores_frames_past_the_end_and_takes_empty_labels(session):
    def loss(logits):
        return tf.nn.ctc_loss_v2([[1, 1], [2, 1]], logits, [2, 0], [4, 2])

    logits = draw(5, 2, 3)
    blanks = tf.nn.log_softmax(logits)[:2, 1, 0]

    assert session.run(loss(logits))[1] == pytest.approx(-session.run(blanks).sum())
    assert_slope_matches_differences(session, loss, logits)


def test_ctc_loss_v2_refuses_repeats_that_leave_no_room_for_a_blank(session):
    loss = tf.nn.ctc_loss_v2([[1, 1, 2]], draw(3, 1, 3), [3], [3])

    with pytest.raises(tf.errors.InvalidArgumentError, match=r"Not enough time.*\[4\].*\[3\]"):
        session.run(loss)


def test_max_pool_gradient_finds_the_winners_when_the_output_is_fed(session):
    x = tf.constant(draw(1, 4, 5, 2))
    y = tf.nn.max_pool(x, 2, 1, "SAME")
    (slope,) = tf.gradients(tf.square(y), x)

    pooled, expected = session.run([y, slope])

    np.testing.assert_array_equal(session.run(slope, {y: pooled}), expected)


def test_fused_batch_norm_gives_the_same_in_both_data_formats(session):
    x, scale = tf.constant(draw(2, 3, 4, 5), tf.float32), tf.constant(draw(5), tf.float32)
    last = tf.nn.fused_batch_norm(x, scale, scale)[0]
    first = tf.nn.fused_batch_norm(tf.transpose(x, [0, 3, 1, 2]), scale, scale, data_format="NCHW")[0]

    def derivatives(y):
        (slope,) = tf.gradients(tf.tanh(y), x)
        return session.run([slope, *tf.gradients(tf.square(slope), [x, scale])])

    for a, b in zip(derivatives(last), derivatives(first)):
        np.testing.assert_allclose(a, b, atol=1e-4)


def test_fused_batch_norm_has_its_second_derivative_inside_a_loop(session):
    def inner_slope(images):
        normalized = tf.nn.fused_batch_norm(images, [1.0, 2.0], [0.0, 1.0])[0]
        return tf.gradients(tf.sin(normalized), images)[0]

    x = tf.constant(draw(2, 3, 2, 2, 2), tf.float32)
    looped, unrolled = tf.map_fn(inner_slope, x), tf.stack([inner_slope(each) for each in tf.unstack(x)])

    (in_loop,), (outside,) = session.run([tf.gradients(tf.square(y), x) for y in (looped, unrolled)])

    assert abs(outside).max() > 0.1
    np.testing.assert_allclose(in_loop, outside, atol=1e-4)


@pytest.mark.parametrize("levels", [3, 40, 10**6], ids=["ties at the end", "ties within", "no ties"])
@pytest.mark.parametrize("k", [0, 2, 9, 30])
def test_top_k_gives_ties_to_the_lowest_index(session, levels, k):
    x = tf.placeholder(tf.float32, [30])
    best = tf.nn.top_k(x, k)
    for row in np.random.RandomState(k).randint(levels, size=(20, 30)).astype("float32"):
        values, indices = session.run(best, {x: row})
        assert indices.tolist() == np.argsort(-row, kind="stable")[:k].tolist()
        assert values.tolist() == row[indices].tolist()
