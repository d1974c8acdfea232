"""Version 1's `TensorBoard` callback."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from tensorboard.compat.proto.summary_pb2 import Summary

from evergraph import ops
from evergraph.eager.summaries import values, writers
from evergraph.graph import Tensor, TensorLike, executing_eagerly
from evergraph.keras.backend.settings import image_data_format
from evergraph.keras.callbacks.base import Callback, Logs
from evergraph.keras.callbacks.projector import Inputs, LayerOutputs, Metadata, describe_embeddings
from evergraph.keras.engine.node import dims_of, symbolic_graph
from evergraph.ops import summaries
from evergraph.platform import logging
from evergraph.saving.file_writer import FileWriter


def metrics_among(logs: Logs | None) -> Logs:
    """`logs` without the entries that only describe a batch."""
    return {name: value for name, value in (logs or {}).items() if name not in ("batch", "size", "num_steps")}


def as_images(weight: TensorLike) -> Tensor | None:
    """A batch of grey images for a weight with one to three axes longer than 1. Matrices lie flat."""
    pixels = ops.squeeze(weight)
    sizes = dims_of(pixels.shape)
    if len(sizes) == 1:
        return pixels[None, :, None, None]
    if len(sizes) == 2:
        return (ops.transpose(pixels) if sizes[0] > sizes[1] else pixels)[None, :, :, None]
    if len(sizes) == 3:
        return (ops.transpose(pixels, [2, 0, 1]) if image_data_format() == "channels_last" else pixels)[
            ..., None
        ]
    return None


class TensorBoard(Callback):
    """Writes metrics after each epoch, or also after each "batch" or every `update_freq` samples.

    Histograms and images are computed with each validation batch, so they need a graph and validation data.
    No trace is taken of `profile_batch`.
    """

    _chief_worker_only = True

    def __init__(
        self,
        log_dir: str | os.PathLike[str] = "./logs",
        histogram_freq: int = 0,
        batch_size: int = 32,
        write_graph: bool = True,
        write_grads: bool = False,
        write_images: bool = False,
        embeddings_freq: int = 0,
        embeddings_layer_names: Sequence[str] | None = None,
        embeddings_metadata: Metadata = None,
        embeddings_data: Inputs | None = None,
        update_freq: str | int = "epoch",
        profile_batch: int = 2,
    ) -> None:
        super().__init__()
        if histogram_freq and executing_eagerly():
            logging.warning("TensorBoard writes no histograms eagerly. tf.compat.v2.keras's callback does.")
            histogram_freq = 0
        self.log_dir, self.histogram_freq, self.batch_size = os.fspath(log_dir), histogram_freq, batch_size
        self.write_graph, self.write_grads, self.write_images = write_graph, write_grads, write_images
        self.embeddings_freq, self.embeddings_layer_names = embeddings_freq, embeddings_layer_names
        self.embeddings_metadata, self.embeddings_data = embeddings_metadata, embeddings_data
        self.update_freq = 1 if update_freq == "batch" else update_freq
        self.merged: Tensor | None = None
        self._total_batches_seen = self._total_val_batches_seen = 0
        self._samples_seen = self._samples_seen_at_last_write = 0
        self._projected: LayerOutputs | None = None

    def set_model(self, model: Any) -> None:
        self.model = model
        self._init_writer(model)
        if not executing_eagerly():
            if self.histogram_freq and self.merged is None:
                for layer in model.layers:
                    self._summarize(layer)
            self.merged = summaries.merge_all()
        if self.embeddings_freq:
            if self.embeddings_data is None:
                raise ValueError("To visualize embeddings, embeddings_data must be provided.")
            usual = [layer.name for layer in model.layers if type(layer).__name__ == "Embedding"]
            self._projected = LayerOutputs(model, self.embeddings_layer_names or usual, self.embeddings_data)
            describe_embeddings(self.log_dir, self._projected.tensor_names, self.embeddings_metadata)

    def _init_writer(self, model: Any) -> None:
        if not executing_eagerly():
            self.writer: Any = FileWriter(self.log_dir, symbolic_graph() if self.write_graph else None)
            return
        self.writer = writers.create_file_writer(self.log_dir)
        if self.write_graph and not getattr(model, "run_eagerly", False):
            with self.writer.as_default():
                writers.write_graph(symbolic_graph(), 0)

    def _summarize(self, layer: Any) -> None:
        for weight in layer.weights:
            tag = weight.name.replace(":", "_")
            summaries.histogram(tag, weight)
            if self.write_images and (images := as_images(weight)) is not None:
                summaries.image(tag, images)
        for weight in layer.trainable_weights if self.write_grads else ():
            (gradient,) = self.model.optimizer.get_gradients(self.model.total_loss, weight)
            summaries.histogram(
                f"{weight.name.replace(':', '_')}_grad", getattr(gradient, "values", gradient)
            )
        output = getattr(layer, "output", [])
        for index, tensor in enumerate(output) if isinstance(output, list) else [(None, output)]:
            summaries.histogram(f"{layer.name}_out" + ("" if index is None else f"_{index}"), tensor)

    def _write_custom_summaries(self, step: int, logs: Logs | None = None) -> None:
        for tag, value in (logs or {}).items():
            if executing_eagerly():
                with self.writer.as_default(), values.always_record_summaries():
                    values.scalar(tag, value, step=step)
            else:
                entry = {"tag": tag, "simple_value": np.asarray(value).item()}
                self.writer.add_summary(Summary(value=[entry]), step)

    def _write_metrics(self, prefix: str, step: int, logs: Logs | None) -> None:
        self._write_custom_summaries(step, {prefix + name: x for name, x in metrics_among(logs).items()})

    def _fetch_callback(self, summary: bytes) -> None:
        self.writer.add_summary(summary, self._total_val_batches_seen)
        self._total_val_batches_seen += 1

    def on_epoch_begin(self, epoch: int, logs: Logs | None = None) -> None:
        if self.histogram_freq and epoch % self.histogram_freq == 0:
            self.model._make_test_function()
            self._stop_fetching()
            self.model.test_function.fetches.append(self.merged)
            self.model.test_function.fetch_callbacks[self.merged] = self._fetch_callback

    def _stop_fetching(self) -> None:
        test = getattr(self.model, "test_function", None)
        if self.histogram_freq and test and test.fetch_callbacks.pop(self.merged, None):
            test.fetches.remove(self.merged)

    def on_batch_end(self, batch: int, logs: Logs | None = None) -> None:
        self._samples_seen += (logs or {}).get("size", 1)
        unwritten = self._samples_seen - self._samples_seen_at_last_write
        if self.update_freq != "epoch" and unwritten >= int(self.update_freq):
            self._write_metrics("batch_", self._total_batches_seen, logs)
            self._samples_seen_at_last_write = self._samples_seen
        self._total_batches_seen += 1

    def on_epoch_end(self, epoch: int, logs: Logs | None = None) -> None:
        self._write_metrics("epoch_", epoch if self.update_freq == "epoch" else self._samples_seen, logs)
        self._stop_fetching()
        if self._projected and epoch % self.embeddings_freq == 0:
            self._projected.save(self.log_dir, epoch, self.batch_size)

    def on_train_end(self, logs: Logs | None = None) -> None:
        self.writer.close()
