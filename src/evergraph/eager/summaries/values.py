"""The ops that write a value to the default writer, and the blocks that say when they do."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.eager.execution import EAGER
from evergraph.eager.summaries.writers import EventFile, chosen_step, define_writing_op, settings
from evergraph.graph import (
    DType,
    Tensor,
    TensorLike,
    apply_op,
    constant,
    control_dependencies,
    executing_eagerly,
    get_collection,
)
from evergraph.ops.summaries.merging import summarize

SUMMARY_OPS = "_SUMMARY_V2"


@contextlib.contextmanager
def recording_if(condition: Any) -> Iterator[None]:
    before, settings.should_record = settings.should_record, condition
    try:
        yield
    finally:
        settings.should_record = before


def always_record_summaries() -> AbstractContextManager[None]:
    return recording_if(True)


def never_record_summaries() -> AbstractContextManager[None]:
    return recording_if(False)


def record_summaries_every_n_global_steps(
    n: TensorLike, global_step: Any = None
) -> AbstractContextManager[None]:
    """Summary ops made inside write only when the step is a multiple of `n`."""
    step = chosen_step(None) if global_step is None else global_step
    return recording_if(lambda: ops.equal(step % n, 0))


def should_record_summaries() -> Any:
    """A bool or a tensor. Outside all the blocks above it is False."""
    if settings.writer is None or settings.should_record is None:
        return False
    return settings.should_record() if callable(settings.should_record) else settings.should_record


def all_summary_ops() -> list[Tensor] | None:
    """What to run in a session so that the summaries are written. Eagerly there is nothing."""
    return None if executing_eagerly() else get_collection(SUMMARY_OPS)


def _add(file: EventFile, step: int, op_type: str, *inputs: Any, **attrs: Any) -> None:
    """Write what the `tf.summary` op of this type gives."""
    with EAGER.as_default():
        file.add(apply_op(op_type, inputs, **attrs).numpy(), step)


@define_writing_op("WriteScalarSummary")
def _scalar_kernel(file: EventFile, step: int, tag: bytes, value: np.ndarray) -> None:
    _add(file, step, "ScalarSummary", tag, np.asarray(value, np.float32).squeeze())


@define_writing_op("WriteHistogramSummary")
def _histogram_kernel(file: EventFile, step: int, tag: bytes, values: np.ndarray) -> None:
    _add(file, step, "HistogramSummary", tag, np.asarray(values, np.float64))


@define_writing_op("WriteImageSummary")
def _image_kernel(
    file: EventFile,
    step: int,
    tag: bytes,
    tensor: np.ndarray,
    bad_color: np.ndarray,
    *,
    max_images: int,
    T: DType,
) -> None:
    with EAGER.as_default():
        images = constant(tensor, T)
    _add(file, step, "ImageSummary", tag, images, max_images=max_images, bad_color=bad_color)


@define_writing_op("WriteAudioSummary")
def _audio_kernel(
    file: EventFile, step: int, tag: bytes, tensor: np.ndarray, sample_rate: float, *, max_outputs: int
) -> None:
    _add(file, step, "AudioSummaryV2", tag, tensor, sample_rate, max_outputs=max_outputs)


@define_writing_op("WriteSummary")
def _tensor_kernel(file: EventFile, step: int, tensor: np.ndarray, tag: bytes, metadata: bytes) -> None:
    _add(file, step, "TensorSummaryV2", tag, tensor, metadata)


def _written(
    op_type: str,
    name: str,
    family: str | None,
    step: TensorLike,
    inputs: Callable[[str], list[TensorLike]],
    **attrs: Any,
) -> Any:
    """Whether the value was written. `inputs` gives the op's inputs after the step, from the tag."""
    if (writer := settings.writer) is None:
        return ops.no_op()

    def write(tag: str, scope: str) -> Tensor:
        op = apply_op(op_type, [writer._resource, chosen_step(step), *inputs(tag)], scope, **attrs)
        with control_dependencies([op]):
            return constant(True)

    def if_recording(tag: str, scope: str) -> Tensor:
        return ops.smart_cond(should_record_summaries(), lambda: write(tag, scope), lambda: constant(False))

    done = summarize(name, family, [], None, if_recording)
    if not executing_eagerly() and not done.graph.building_function:
        done.graph.add_to_collection(SUMMARY_OPS, done)
    return done


def scalar(name: str, tensor: TensorLike, family: str | None = None, step: TensorLike = None) -> Any:
    """One point of a curve, at `step` or else the global step."""
    return _written("WriteScalarSummary", name, family, step, lambda tag: [tag, ops.identity(tensor)])


def histogram(name: str, tensor: TensorLike, family: str | None = None, step: TensorLike = None) -> Any:
    return _written("WriteHistogramSummary", name, family, step, lambda tag: [tag, ops.identity(tensor)])


def image(
    name: str,
    tensor: TensorLike,
    bad_color: TensorLike = None,
    max_images: int = 3,
    family: str | None = None,
    step: TensorLike = None,
) -> Any:
    """The first images of an NHWC batch, with `bad_color` for pixels that are not finite."""
    color = [255, 0, 0, 255] if bad_color is None else bad_color
    return _written(
        "WriteImageSummary",
        name,
        family,
        step,
        lambda tag: [tag, ops.identity(tensor), color],
        max_images=max_images,
    )


def audio(
    name: str,
    tensor: TensorLike,
    sample_rate: TensorLike,
    max_outputs: int,
    family: str | None = None,
    step: TensorLike = None,
) -> Any:
    return _written(
        "WriteAudioSummary",
        name,
        family,
        step,
        lambda tag: [tag, tensor, sample_rate],
        max_outputs=max_outputs,
    )


def serialized_metadata(metadata: Any) -> Any:
    if metadata is None:
        return ""
    return metadata.SerializeToString() if hasattr(metadata, "SerializeToString") else metadata


def generic(
    name: str, tensor: TensorLike, metadata: Any = None, family: str | None = None, step: TensorLike = None
) -> Any:
    """A tensor as it is, for the plugin that `metadata` names."""
    text = serialized_metadata(metadata)
    return _written("WriteSummary", name, family, step, lambda tag: [ops.identity(tensor), tag, text])
