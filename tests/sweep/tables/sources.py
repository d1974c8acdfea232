"""Constants, placeholders and identity."""

import tensorflow as tf

from tests.sweep import ALL, DTYPE, const, given, normal, raw, sweep

sweep("identity", tf.identity, [[2, 3], [], [0, 2]], dtypes=ALL, gradients=2)
sweep("identity_named", raw("Identity"), [(given([1.5, float("nan")]), {"name": "copy"})])
sweep("constant", tf.constant, [const(normal([2, 4])), (const([1, 0]), DTYPE)], dtypes=("float32", "int64"))
sweep("placeholder_with_default", tf.placeholder_with_default, [([2, 3], const([None, 3])), ([2], None)])
