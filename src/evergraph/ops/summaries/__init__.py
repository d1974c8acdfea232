"""Ops that turn values into serialized `Summary` messages for TensorBoard."""

from evergraph.ops.summaries.media import audio, image
from evergraph.ops.summaries.numbers import histogram, scalar
from evergraph.ops.summaries.tagging import merge, merge_all
from evergraph.ops.summaries.tensors import get_summary_description, tensor_summary, text
