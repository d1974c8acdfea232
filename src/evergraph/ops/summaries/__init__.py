"""Ops that turn values into serialized `Summary` messages for TensorBoard."""

from evergraph.ops.summaries.image_audio import audio, image
from evergraph.ops.summaries.merging import merge, merge_all
from evergraph.ops.summaries.scalar_histogram import histogram, scalar
from evergraph.ops.summaries.tensors import get_summary_description, tensor_summary, text
