"""The sweep's convolutions are mostly small enough for a shortcut, so they are tried without any too."""

import numpy as np
import pytest
import tensorflow as tf

from evergraph.ops.nn import conv_calls
from tests.sweep import test_sweep

ROWS = [(table, name) for table, name in test_sweep.ROWS if "conv" in table or name.startswith("conv")]


@pytest.mark.parametrize(("table", "name"), ROWS)
def test_rows_agree_without_shortcuts(monkeypatch, table, name):
    monkeypatch.setattr(conv_calls, "_shortcuts", lambda *_: {})
    monkeypatch.setattr("evergraph.ops.nn.conv_ops.prepare", conv_calls.prepare.__wrapped__)

    test_sweep.test_row(table, name)


@pytest.mark.parametrize(("stride", "padding"), [(1, "SAME"), (1, "VALID"), (2, "SAME")])
def test_a_filters_gradient_on_large_images_is_summed_in_blocks(monkeypatch, session, stride, padding):
    draw = np.random.default_rng(0).standard_normal
    images, filter = (
        tf.constant(draw((2, 70 * stride, 130 * stride + 1, 64))),
        tf.constant(draw((3, 3, 64, 32))),
    )
    result = tf.nn.conv2d(images, filter, stride, padding)
    grad = tf.placeholder(tf.float64, result.shape)
    feed, sliding = {grad: draw(result.shape)}, conv_calls.Sliding.of(result.op.attrs)
    assert conv_calls.prepare(tuple(images.shape.as_list()), (3, 3, 64, 32), sliding, True).filter_by_products

    in_blocks = session.run(tf.gradients(result, filter, grad)[0], feed)
    monkeypatch.setattr(conv_calls, "_shortcuts", lambda *_: {})
    monkeypatch.setattr("evergraph.ops.nn.conv_ops.prepare", conv_calls.prepare.__wrapped__)

    np.testing.assert_allclose(in_blocks, session.run(tf.gradients(result, filter, grad)[0], feed), atol=1e-9)
