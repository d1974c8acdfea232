"""Whole tensors, and text, which is a tensor for TensorBoard's text plugin."""

from __future__ import annotations

from typing import Any

import numpy as np

from evergraph.graph import DType, Tensor, TensorLike, apply_op, dtypes
from evergraph.graph.tensor_protos import make_tensor_proto, serialize_array
from evergraph.ops.core import PURE, KernelContext, define_op, scalar_shape
from evergraph.ops.summaries.merging import Keys, messages, serialized, summarize


def _holding(tensor: np.ndarray, dtype: DType, **fields: Any) -> Any:
    value = messages().Summary.Value(**fields)
    if dtype is dtypes.string:
        value.tensor.CopyFrom(make_tensor_proto(tensor, dtype))
    else:
        value.tensor.ParseFromString(serialize_array(tensor, dtype))
    return value


@define_op("TensorSummaryV2", shape=scalar_shape, gradient=None, effects=PURE)
def _tagged_kernel(tag: bytes, tensor: np.ndarray, metadata: bytes, *, T: DType) -> np.ndarray:
    parsed = messages().SummaryMetadata.FromString(metadata)
    return serialized([_holding(tensor, T, tag=tag, metadata=parsed)])


@define_op("TensorSummary", shape=scalar_shape, gradient=None, effects=PURE)
def _untagged_kernel(tensor: np.ndarray, *, T: DType, context: KernelContext) -> np.ndarray:
    return serialized([_holding(tensor, T, node_name=context.op.name)])


def tensor_summary(
    name: str,
    tensor: TensorLike,
    summary_description: str | None = None,
    collections: Keys = None,
    summary_metadata: Any = None,
    family: str | None = None,
    display_name: str | None = None,
) -> Tensor:
    """A tensor as it is, for the plugin that `summary_metadata` names."""
    metadata = messages().SummaryMetadata()
    if summary_metadata is not None:
        metadata.CopyFrom(summary_metadata)
    metadata.MergeFrom(type(metadata)(summary_description=summary_description, display_name=display_name))

    def build(tag: str, scope: str) -> Tensor:
        return apply_op("TensorSummaryV2", [tag, tensor, metadata.SerializeToString()], scope)

    return summarize(name, family, collections, tensor, build)


def text(name: str, tensor: Tensor, collections: Keys = None) -> Tensor:
    """Markdown text. A vector or a matrix of strings is shown as a table."""
    if tensor.dtype.base_dtype is not dtypes.string:
        raise ValueError(f"Expected tensor {tensor.name} to have dtype string, got {tensor.dtype.name}")
    metadata = messages().SummaryMetadata(plugin_data={"plugin_name": "text"})
    return tensor_summary(name, tensor, collections=collections, summary_metadata=metadata)


def get_summary_description(node_def: Any) -> Any:
    """The `SummaryDescription` in a `TensorSummary` node's attribute."""
    from google.protobuf import json_format

    if node_def.op != "TensorSummary":
        raise ValueError(f"Can't get_summary_description on {node_def.op}")
    return json_format.Parse(node_def.attr["description"].s, messages().SummaryDescription())
