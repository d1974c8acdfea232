"""Restoring recurrent cells from checkpoints of 1.1 and before, which named their variables differently."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection

import numpy as np

from evergraph.formats.checkpoint import Reader, reading_from
from evergraph.formats.checkpoint.tensors import Region
from evergraph.legacy.tensorflow.reporting import report
from evergraph.legacy.tensorflow.table import V1_1
from evergraph.saving.mismatches import needs_of
from evergraph.saving.saver import Saver
from evergraph.session import Session

_RECURRENT = re.compile("cell|wrapper|attention|rnn", re.IGNORECASE)
# In this order, these bring the names of all releases to one spelling.
_SPELLINGS = [
    (r"\bW_P_0\b", "projection/kernel"),
    (r"\b(Linear/Matrix|W_0|weights)\b", "kernel"),
    (r"\b(Linear/Bias|B|biases)\b", "bias"),
    (r"\bBiRNN\b", "bidirectional_rnn"),
    # A wrapper's scope did not enclose the cell inside it.
    (r"\b(embedding|(in|out)put_projection)_wrapper/(?!(kernel|bias|embedding)\b)", ""),
    ("_", ""),
]


def _common_spelling(key: str) -> str:
    for pattern, replacement in _SPELLINGS:
        key = re.sub(pattern, replacement, key)
    return key.lower()


def old_keys(wanted: Collection[str], stored: Collection[str]) -> dict[str, str]:
    """For each wanted key that is missing, the one unclaimed key that is an older spelling of it."""
    spare = defaultdict(list)
    for key in stored:
        if key not in wanted:
            spare[_common_spelling(key)].append(key)
    missing = (key for key in wanted if key not in stored and _RECURRENT.search(key))
    return {key: found[0] for key in missing if len(found := spare[_common_spelling(key)]) == 1}


class _WithAliases(Reader):
    def __init__(self, reader: Reader, aliases: dict[str, str]) -> None:
        super().__init__(reader.path)
        self._reader, self._aliases = reader, aliases
        self.tensors = reader.tensors | {new: reader.tensors[old] for new, old in aliases.items()}

    def _read_stored(self, name: str, region: Region | None, mapped: bool) -> np.ndarray:
        return self._reader._read_stored(self._aliases.get(name, name), region, mapped)


def restore(current: Callable[..., None], saver: Saver, sess: Session, path: str, reader: Reader) -> None:
    if any(map(_RECURRENT.search, reader.tensors)):
        find, names = sess.graph.as_graph_element, saver.saver_def
        needs = needs_of(find(names.restore_op_name), find(names.filename_tensor_name))
        if aliases := old_keys({need.key for need in needs}, reader.tensors):
            new, old = min(aliases.items())
            report(f"The checkpoint key {old}", V1_1, new)
            reader = _WithAliases(reader, aliases)
    with reading_from(reader):
        current(saver, sess, path, reader)
