"""Giving evergraph to the two parts of TensorBoard that need a TensorFlow.

The rest keeps TensorBoard's own stand-in, which starts without PyTorch.
"""

from __future__ import annotations

import functools
import importlib
from types import ModuleType

from evergraph.legacy.watching import after_import

# The projector reads embeddings from checkpoints, and `hparams` writes summaries of version 2.
_NEEDS = {
    "tensorboard.plugins.projector.projector_plugin": "tensorflow",
    "tensorboard.plugins.hparams.summary_v2": "tensorflow.compat.v2",
}


def _supply(name: str, plugin: ModuleType) -> None:
    from tensorboard.lazy import lazy_load

    vars(plugin)["tf"] = lazy_load(name)(lambda: importlib.import_module(name))


@functools.cache
def install() -> None:
    for plugin, name in _NEEDS.items():
        after_import(plugin, functools.partial(_supply, name))
