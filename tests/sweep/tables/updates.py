"""Every optimizer op on fresh variables, and the schedules and averages built around them."""

import functools
import json
from pathlib import Path

import tensorflow as tf

from tests.sweep import given, positive, raw, sweep

SIGNATURES = Path(__file__).parents[3] / "src/evergraph/graph/signatures.tsv"
NUMBERS = {
    "lr": 0.1,
    "alpha": 0.2,
    "rho": 0.8,
    "momentum": 0.7,
    "epsilon": 0.01,
    "l1": 0.05,
    "l2": 0.3,
    "lr_power": -0.4,
    "beta": 0.6,
}
NUMBERS.update(beta1=0.8, beta2=0.9, beta1_power=0.64, beta2_power=0.81, l2_shrinkage=0.1, global_step=3)
NUMBERS.update(sign_decay=0.9, logbase=0.5)


def updated(op_type, inputs, options, grad, indices=None):
    """The variable and its slots after one update."""
    operands, state = [], []
    for name, kind in (text.split(": ") for text in inputs):
        if kind in ("T&", "resource"):
            start = [[0.5, -1.0], [2.0, 0.25], [1.0, 3.0]] if name in ("var", "m") else [[4.0, 5.0]] * 3
            start = [[0.5, 0.25]] * 3 if name == "mg" else start
            state.append(tf.Variable(start, False, dtype=grad.dtype, use_resource=kind == "resource"))
            operands.append(state[-1].handle if kind == "resource" else state[-1])
        elif name in NUMBERS:
            operands.append(tf.constant(NUMBERS[name], tf.int64 if kind == "int64" else grad.dtype))
        else:
            operands.append(indices if name == "indices" else grad)
    with tf.control_dependencies([raw(op_type, **options)(*operands)]):
        return [variable.read_value() + 0 for variable in state]


for op_type, text in (line.split("\t") for line in SIGNATURES.read_text().splitlines()):
    if "Apply" not in op_type or "Accumulator" in op_type:
        continue
    facts = json.loads(text)
    cases = [[3, 2]]
    if "Sparse" in op_type:
        cases = [([2, 2], given(rows, "int32")) for rows in ([2, 0], [1, 1], [0, 3])]
    for options in [{}] + [{"use_nesterov": True}] * ("use_nesterov" in facts["attrs"]):
        update = functools.partial(updated, op_type, facts["inputs"], options)
        sweep(
            op_type + "_nesterov" * len(options),
            update,
            cases,
            dtypes=["float32", "float64"],
            gradients=0,
            shapes=["known"],
        )


def wide_rows(grad, indices, momentum, update_slots):
    """Rows that are copied 16 bytes at a time, and the settings that have no fused kernel."""
    var, accum = (tf.Variable(tf.fill([3, 4], start), False) for start in (1.0, 2.0))
    with tf.control_dependencies([raw("SparseApplyMomentum")(var, accum, 0.1, grad, indices, momentum)]):
        step = raw("SparseApplyAdagrad", update_slots=update_slots)(var, accum, 0.1, grad, indices)
    with tf.control_dependencies([step]):
        return var.read_value() + 0, accum.read_value() + 0


ROWS = [(positive([2, 4]), given([0, 2], "int32"), *settings) for settings in ((0.0, False), (0.5, True))]
sweep("wide_rows", wide_rows, ROWS, gradients=0, shapes=["known"])

STEPS = [given(step, "int64") for step in (0, 7, 10, 25)]
SCHEDULES = {
    "exponential": lambda step: tf.train.exponential_decay(0.1, step, 10, 0.5),
    "natural": lambda step: tf.train.natural_exp_decay(0.1, step, 10, 0.5, staircase=True),
    "inverse": lambda step: tf.train.inverse_time_decay(0.1, step, 10, 0.5),
    "polynomial": lambda step: tf.train.polynomial_decay(0.1, step, 10, 0.01, 2.0),
    "cycling": lambda step: tf.train.polynomial_decay(0.1, step, 10, cycle=True),
    "piecewise": lambda step: tf.train.piecewise_constant(step, [7, 20], [1.0, 0.5, 0.1]),
    "noisy": lambda step: tf.train.noisy_linear_cosine_decay(0.1, step, 20, initial_variance=0.0),
}
for name, schedule in SCHEDULES.items():
    sweep(name, schedule, STEPS, gradients=0, ops="count")


def averaged(value, **options):
    average = tf.train.ExponentialMovingAverage(0.9, **options)
    with tf.control_dependencies([average.apply([value])]):
        return average.average(value).read_value() + 0


CASES = [(positive([2]), options) for options in ({}, {"zero_debias": True}, {"num_updates": 3})]
sweep("moving_average", averaged, CASES, gradients=0, shapes=["known"])
