"""Running a function on fed inputs, and printing its static shapes, values and gradients."""

import numpy as np
import tensorflow as tf
from probe import show


def feed_for(inputs):
    """Placeholders with an open first dimension, and their values. Lists become 32-bit."""
    feed = {}
    for value in inputs:
        array = np.asarray(value)
        if not isinstance(value, (np.ndarray, np.generic)):
            array = array.astype({"f": "float32", "i": "int32", "b": "bool"}.get(array.dtype.kind, object))
        dtype = tf.string if array.dtype == object else tf.as_dtype(array.dtype)
        feed[tf.placeholder(dtype, (None,) + array.shape[1:] if array.ndim else ())] = array
    return feed


def static(tensor):
    return "unknown" if tensor.shape.ndims is None else tensor.shape.as_list()


def check(label, function, *inputs, grad=False):
    """Print the static shape and value of each result, and with grad the gradient of a weighted sum."""
    feed = feed_for(inputs)
    results = function(*feed)
    results = list(results) if isinstance(results, (list, tuple)) else [results]
    with tf.Session() as sess:
        values = sess.run(results, feed)
        for result, value in zip(results, values):
            show("{} static {}".format(label, static(result)), value)
        if not grad:
            return
        weights = ((np.arange(values[0].size) % 7 + 1) / 4).reshape(values[0].shape).astype(values[0].dtype)
        sources = [x for x in feed if x.dtype.is_floating]
        for i, gradient in enumerate(tf.gradients(results[0] * weights, sources)):
            if gradient is None:
                print("  gradient", i, None)
            else:
                show("  gradient {}".format(i), sess.run(tf.convert_to_tensor(gradient), feed))


def check_grad(label, function, *inputs):
    check(label, function, *inputs, grad=True)
