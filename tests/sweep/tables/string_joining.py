"""Joining strings."""

import tensorflow as tf

from tests.sweep import strings, sweep

sweep(
    "string_join",
    lambda a, b, **options: tf.string_join([a, b], **options),
    [
        (strings([2, 3]), strings([2, 3])),
        (strings([]), strings([2]), {"separator": ", "}),
        (strings([2]), strings([3])),
    ],
    gradients=0,
)
