"""Copying a checkpoint under other keys."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from evergraph.formats.checkpoint import Piece, Reader, write_bundle
from evergraph.inspection.checkpoints.contents import Advance, byte_count, stored_parts

Rule = tuple[str, str]

_OBJECT_GRAPH = "_CHECKPOINTABLE_OBJECT_GRAPH"
_IN_CELL = r"((?:^|/)(?:basic_lstm|lstm|basic_rnn|gru)_cell(?:_\d+)?(?:/gates|/candidate|/projection)?)"
_END = "(?=/|$)"  # An optimizer's slots follow their variable.
_SCOPES_BEFORE_1_0 = {
    "RNN": "rnn",
    "BiRNN/FW": "bidirectional_rnn/fw",
    "BiRNN/BW": "bidirectional_rnn/bw",
    "BiRNN_FW": "bidirectional_rnn/fw",
    "BiRNN_BW": "bidirectional_rnn/bw",
    "MultiRNNCell": "multi_rnn_cell",
    "BasicLSTMCell": "basic_lstm_cell",
    "BasicRNNCell": "basic_rnn_cell",
    "LSTMCell": "lstm_cell",
    "GRUCell/Gates": "gru_cell/gates",
    "GRUCell/Candidate": "gru_cell/candidate",
}
_OLD_WEIGHTS = {
    "weights|Linear/Matrix|W_0": "kernel",
    "biases|Linear/Bias|B": "bias",
    "W_P_0": "projection/kernel",
    "W_F_diag": "w_f_diag",
    "W_I_diag": "w_i_diag",
    "W_O_diag": "w_o_diag",
}
# From the names that recurrent cells had before TensorFlow 1.0 and before 1.2, to those of 1.15.
OLD_LSTM_RULES: list[Rule] = [
    # The lookahead spares the scopes of other models that are called RNN.
    *((f"(^|/)(?=.*(?:Cell|_cell)){old}(?=/)", rf"\1{new}") for old, new in _SCOPES_BEFORE_1_0.items()),
    (r"(multi_rnn_cell)/Cell(\d+)/", r"\1/cell_\2/"),
    *((f"{_IN_CELL}/(?:{old}){_END}", rf"\1/{new}") for old, new in _OLD_WEIGHTS.items()),
]


def new_keys(keys: Iterable[str], rules: Sequence[Rule]) -> dict[str, str]:
    """Each key's new name, after all the rules in turn. Raises ValueError if a tensor would be lost."""
    names = {key: key for key in keys}
    if _OBJECT_GRAPH in names:
        raise ValueError(
            "This checkpoint is from tf.train.Checkpoint, which restores by the structure of objects. "
            "Renaming its keys would break it."
        )
    for pattern, replacement in rules:
        try:
            names = {key: re.sub(pattern, replacement, name) for key, name in names.items()}
        except (re.error, IndexError) as error:
            raise ValueError(f"Cannot replace {pattern!r} by {replacement!r}: {error}.") from None
    owners: dict[str, str] = {}
    for key, name in names.items():
        if not name:
            raise ValueError(f"{key} would have an empty name.")
        if owners.setdefault(name, key) != key:
            raise ValueError(f"{owners[name]} and {key} would both be named {name}.")
    return names


def check_unused(prefix: str) -> None:
    """Refuse a prefix under which anything lies, the input above all."""
    if os.path.isdir(prefix) or not os.path.basename(prefix):
        raise ValueError(
            f"{prefix} is a folder. Give a prefix, such as {os.path.join(prefix, 'model.ckpt')}."
        )
    endings = ("", ".index", ".data-?????-of-?????")
    if taken := [path for ending in endings for path in glob.glob(glob.escape(prefix) + ending)]:
        raise ValueError(f"{taken[0]} exists, and rename never writes over anything. Give a new prefix.")


def write_renamed(reader: Reader, names: Mapping[str, str], prefix: str, advance: Advance) -> None:
    """Write a version 2 checkpoint. A partitioned tensor stays in its parts."""

    def pieces() -> Iterator[Piece]:
        for key, name in names.items():
            for spec in stored_parts(reader, key):
                yield Piece(name, reader.tensors[key].dtype, reader.read(key, spec), spec)
            advance(byte_count(reader, [key]))

    os.makedirs(os.path.dirname(prefix) or ".", exist_ok=True)
    write_bundle(prefix, pieces())
