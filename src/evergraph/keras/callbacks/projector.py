"""Layers' outputs for TensorBoard's embedding projector."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from tensorboard.plugins.projector.projector_config_pb2 import ProjectorConfig

from evergraph import ops
from evergraph.graph import Graph
from evergraph.keras.backend.function import function
from evergraph.platform import gfile
from evergraph.platform.files import replacing
from evergraph.saving.saver import Saver
from evergraph.session import Session
from evergraph.variables import Variable

if TYPE_CHECKING:
    from evergraph.keras.engine.model import Model

Inputs = np.ndarray | Sequence[np.ndarray] | Mapping[str, np.ndarray]
Metadata = str | Mapping[str, str] | None


def describe_embeddings(log_dir: str, tensor_names: Mapping[str, str], metadata: Metadata) -> None:
    """Tell the projector each layer's tensor, and its file of labels: one for all, or one by layer name."""
    paths = dict.fromkeys(tensor_names, metadata) if isinstance(metadata, str) else metadata or {}
    entries = [
        {"tensor_name": name, "metadata_path": paths.get(layer)} for layer, name in tensor_names.items()
    ]
    gfile.makedirs(log_dir)
    with replacing(os.path.join(log_dir, "projector_config.pbtxt")) as file:
        file.write(str(ProjectorConfig(embeddings=entries)).encode())


class LayerOutputs:
    """Checkpoints of what some layers make of fixed data, one row for each example."""

    def __init__(self, model: Model, layer_names: Sequence[str], data: Inputs) -> None:
        layers = [layer for layer in model.layers if layer.name in layer_names]
        if not layers:
            raise ValueError(f"The model has no layer to project among {list(layer_names)}.")
        if isinstance(data, Mapping):
            data = [data[name] for name in model.input_names]
        has_one_for_each = isinstance(data, list | tuple) and len(data) == len(model.inputs)
        self._data = [np.asarray(each) for each in (data if has_one_for_each else [data])]
        self._compute = function(model.inputs, [layer.output for layer in layers])
        # A graph of their own keeps these out of the program's checkpoints.
        with Graph().as_default() as self._graph:
            self._variables = [
                Variable(
                    ops.zeros([len(self._data[0]), layer.output.shape[1:].num_elements()]),
                    name=f"{layer.name}_embedding",
                )
                for layer in layers
            ]
            self._saver = Saver(self._variables)
        self.tensor_names = {layer.name: each.name for layer, each in zip(layers, self._variables)}

    def save(self, log_dir: str, epoch: int, batch_size: int) -> None:
        """Run the layers as they are now, and store the results."""
        starts = range(0, len(self._data[0]), batch_size)
        batches = [
            self._compute([each[start : start + batch_size] for each in self._data]) for start in starts
        ]
        with self._graph.as_default(), Session() as session:
            for variable, parts in zip(self._variables, zip(*batches)):
                variable.load(np.concatenate(parts).reshape(variable.shape.as_list()), session)
            self._saver.save(session, os.path.join(log_dir, "keras_embedding.ckpt"), epoch)
