"""Parsing Example and SequenceExample records into dictionaries of tensors."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from evergraph.graph import TensorLike, apply_op, name_scope
from evergraph.ops.parsing import example_ops  # noqa: F401 - defines the ops
from evergraph.ops.parsing.features import (
    FixedLenFeature,
    FixedLenSequenceFeature,
    Layout,
    SparseFeature,
    VarLenFeature,
)

Features = Mapping[str, Any]


def _example_layout(features: Features) -> Layout:
    if not features:
        raise ValueError(f"Missing: features was {features}.")
    return Layout(features, VarLenFeature, SparseFeature, FixedLenFeature, FixedLenSequenceFeature)


def parse_example(
    serialized: TensorLike, features: Features, name: str | None = None, example_names: TensorLike = None
) -> dict[str, Any]:
    """Parse a vector of Examples. Each result has the batch as its first axis."""
    layout = _example_layout(features)
    names = [] if example_names is None else example_names
    with name_scope(name, "ParseExample", [serialized, names]):
        inputs = [serialized, names, list(layout.sparse), list(layout.dense), layout.defaults()]
        outputs = apply_op(
            "ParseExample",
            inputs,
            name,
            sparse_types=layout.sparse_types,
            dense_shapes=layout.example_shapes(),
        )
    return layout.results(outputs)


def parse_single_example(
    serialized: TensorLike, features: Features, name: str | None = None, example_names: TensorLike = None
) -> dict[str, Any]:
    """Parse one Example. `example_names` only labels errors in TensorFlow, and is not used."""
    layout = _example_layout(features)
    with name_scope(name, "ParseSingleExample", [serialized]):
        outputs = apply_op(
            "ParseSingleExample",
            [serialized, layout.defaults()],
            name,
            num_sparse=len(layout.sparse),
            sparse_keys=list(layout.sparse),
            dense_keys=list(layout.dense),
            sparse_types=layout.sparse_types,
            dense_shapes=layout.example_shapes(),
        )
    return layout.results(outputs)


def _sequence_layouts(context: Features | None, sequences: Features | None) -> tuple[Layout, Layout]:
    if not (context or sequences):
        raise ValueError("Missing features: give context_features, sequence_features or both.")
    lists = Layout(sequences, VarLenFeature, FixedLenSequenceFeature)
    for key, feature in lists.dense.items():
        if feature.default_value is not None:
            raise ValueError(f"The feature list {key} cannot have a default_value.")
    return Layout(context, VarLenFeature, FixedLenFeature), lists


def _sequence_keys(context: Layout, lists: Layout) -> dict[str, list[str]]:
    return {
        "feature_list_dense_missing_assumed_empty": [k for k, f in lists.dense.items() if f.allow_missing],
        "context_sparse_keys": list(context.sparse),
        "context_dense_keys": list(context.dense),
        "feature_list_sparse_keys": list(lists.sparse),
        "feature_list_dense_keys": list(lists.dense),
    }


def _sequence_attrs(context: Layout, lists: Layout) -> dict[str, Any]:
    return {
        "Ncontext_sparse": len(context.sparse),
        "Ncontext_dense": len(context.dense),
        "Nfeature_list_sparse": len(lists.sparse),
        "Nfeature_list_dense": len(lists.dense),
        "context_sparse_types": context.sparse_types,
        "context_dense_shapes": context.step_shapes,
        "feature_list_sparse_types": lists.sparse_types,
        "feature_list_dense_types": lists.dense_types,
        "feature_list_dense_shapes": lists.step_shapes,
    }


def parse_single_sequence_example(
    serialized: TensorLike,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_name: TensorLike = None,
    name: str | None = None,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Parse one SequenceExample into its context and its feature lists."""
    context, lists = _sequence_layouts(context_features, sequence_features)
    with name_scope(name, "ParseSingleSequenceExample", [serialized]):
        keys, label = _sequence_keys(context, lists).values(), "" if example_name is None else example_name
        inputs = [serialized, *keys, context.defaults(), label]
        outputs = apply_op("ParseSingleSequenceExample", inputs, name, **_sequence_attrs(context, lists))
        return context.results(outputs[:4]), lists.results(outputs[4:])


def parse_sequence_example(
    serialized: TensorLike,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_names: TensorLike = None,
    name: str | None = None,
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """Parse a vector of SequenceExamples into contexts, padded feature lists and the dense lists' lengths."""
    context, lists = _sequence_layouts(context_features, sequence_features)
    with name_scope(name, "ParseSequenceExample", [serialized]):
        inputs = [
            serialized,
            [] if example_names is None else example_names,
            context.defaults(reshaped=False),
        ]
        attrs = _sequence_keys(context, lists) | _sequence_attrs(context, lists)
        outputs = apply_op("ParseSequenceExample", inputs, name, **attrs)
        return context.results(outputs[:4]), lists.results(outputs[4:]), dict(zip(lists.dense, outputs[8]))
