"""The block LSTM and GRU ops."""

import numpy as np
from tensorflow.contrib import rnn  # noqa: F401 (1.15.5 has these ops' gradients only after this)

from tests.sweep import const, raw, sweep

STATE = ([2, 3], [2, 3], [7, 12], [3], [3], [3], [12])
STEPS = [(const(np.int64(steps)), [4, 2, 4], *STATE) for steps in (4, 2)]


def state_of(op_type, **attrs):
    """Only the memory and the output are defined past the last step, and only they have gradients."""
    return lambda *inputs: list(raw(op_type, **attrs)(*inputs))[1::5]


for peephole in (False, True):
    options = {"use_peephole": peephole, "cell_clip": 0.5 if peephole else -1.0}
    suffix = "_with_peepholes" if peephole else ""
    sweep(
        "LSTMBlockCell" + suffix, state_of("LSTMBlockCell", **options), [([2, 4], *STATE)], shapes=("known",)
    )
    sweep("BlockLSTM" + suffix, state_of("BlockLSTM", **options), STEPS, shapes=("known",))

sweep(
    "GRUBlockCell",
    lambda *inputs: raw("GRUBlockCell")(*inputs)[3],
    [([2, 4], [2, 3], [7, 6], [7, 3], [6], [3])],
    ops="count",
    shapes=("known",),
)
