"""The results of evaluations, which are kept as summaries."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.compat.proto.types_pb2 import DT_STRING

from evergraph import errors
from evergraph.graph import GraphKeys
from evergraph.graph.tensor_protos import make_tensor_proto
from evergraph.platform import gfile, logging
from evergraph.saving.file_writer import FileWriterCache, summary_iterator


def _summary_of(metrics: Mapping[str, Any]) -> Any:
    summary = Summary()
    for key, value in metrics.items():
        if isinstance(value, np.floating | np.integer):
            summary.value.add(tag=key, simple_value=float(value))
        elif isinstance(value, np.ndarray):
            summary.value.add(tag=key, node_name=key, tensor=make_tensor_proto(value))
        elif isinstance(value, bytes):
            # A string metric may be a serialized summary. Any other has no form in TensorBoard.
            with contextlib.suppress(DecodeError):
                for index, entry in enumerate(Summary.FromString(value).value):
                    entry.tag = f"{key}/{index}"
                    summary.value.append(entry)
    return summary


def write_results(folder: str, results: Mapping[str, Any], checkpoint: str | None) -> None:
    step = results[GraphKeys.GLOBAL_STEP]
    shown = [f"{key} = {results[key]!s}" for key in sorted(results) if not isinstance(results[key], bytes)]
    logging.info("Saving dict for global step %d: %s", step, ", ".join(shown))
    writer = FileWriterCache.get(folder)
    writer.add_summary(_summary_of({k: v for k, v in results.items() if k != GraphKeys.GLOBAL_STEP}), step)
    if checkpoint:
        path: Any = {"dtype": DT_STRING, "tensor_shape": {}, "string_val": [os.fsencode(checkpoint)]}
        writer.add_summary(Summary(value=[Summary.Value(tag="checkpoint_path", tensor=path)]), step)
    writer.flush()


def read_results(pattern: str) -> dict[int, dict[str, float]]:
    """The scalar metrics in the event files that match, by global step, in order."""
    results: dict[int, dict[str, float]] = {}
    try:
        paths = gfile.glob(pattern)
    except errors.NotFoundError:  # before the first evaluation
        return results
    for path in sorted(paths):
        for event in summary_iterator(path):
            for entry in event.summary.value:
                if entry.HasField("simple_value"):
                    results.setdefault(event.step, {})[entry.tag] = entry.simple_value
    return dict(sorted(results.items()))
