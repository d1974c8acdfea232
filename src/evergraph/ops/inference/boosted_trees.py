"""Predicting with the boosted trees that a `BoostedTreesClassifier` or `Regressor` has exported."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from evergraph import errors
from evergraph.graph import Dims, Operation
from evergraph.ops.core import (
    PURE,
    Effect,
    KernelContext,
    define_op,
    no_outputs,
    require,
    scalar_shape,
)

if TYPE_CHECKING:
    from evergraph.formats.protos.boosted_trees_pb2 import TreeEnsemble


@dataclass(eq=False)
class _Ensemble:
    stored: TreeEnsemble | None = None


@dataclass(eq=False)
class _Quantiles:
    boundaries: list[np.ndarray] = field(default_factory=list)


_HANDLE = {"shape": scalar_shape, "gradient": None, "effects": Effect.HOLDS, "once": True}


@define_op("BoostedTreesEnsembleResourceHandleOp", **_HANDLE)  # type: ignore[arg-type]
def _ensemble_kernel(*, context: KernelContext) -> _Ensemble:
    return context.resource(_Ensemble)


@define_op("BoostedTreesQuantileStreamResourceHandleOp", **_HANDLE)  # type: ignore[arg-type]
def _quantiles_kernel(*, context: KernelContext) -> _Quantiles:
    return context.resource(_Quantiles)


@define_op("BoostedTreesDeserializeEnsemble", shape=no_outputs, gradient=None, effects=Effect.WRITES)
def _restore_ensemble_kernel(ensemble: _Ensemble, stamp: int, serialized: bytes) -> None:
    from google.protobuf.message import DecodeError

    from evergraph.formats.protos.boosted_trees_pb2 import TreeEnsemble

    try:
        ensemble.stored = TreeEnsemble.FromString(serialized)
    except DecodeError:
        raise errors.InvalidArgumentError.of("Unable to parse tree ensemble proto.") from None


@define_op("BoostedTreesCreateEnsemble", shape=no_outputs, gradient=None, effects=Effect.WRITES)
def _create_ensemble_kernel(ensemble: _Ensemble, stamp: int, serialized: bytes) -> None:
    if ensemble.stored is None:
        _restore_ensemble_kernel(ensemble, stamp, serialized)


@define_op("BoostedTreesCreateQuantileStreamResource", shape=no_outputs, gradient=None, effects=Effect.WRITES)
def _create_quantiles_kernel(quantiles: _Quantiles, epsilon: float, num_streams: int) -> None:
    quantiles.boundaries = quantiles.boundaries or [np.zeros(0, np.float32)] * num_streams


@define_op(
    "BoostedTreesQuantileStreamResourceDeserialize", shape=no_outputs, gradient=None, effects=Effect.WRITES
)
def _restore_quantiles_kernel(quantiles: _Quantiles, boundaries: list[np.ndarray]) -> None:
    quantiles.boundaries = [np.array(each) for each in boundaries]


@define_op(
    "BoostedTreesQuantileStreamResourceGetBucketBoundaries",
    shape=lambda op: [(None,)] * len(op.outputs),
    gradient=None,
    effects=Effect.READS,
)
def _boundaries_kernel(quantiles: _Quantiles, *, num_features: int) -> list[np.ndarray]:
    if len(quantiles.boundaries) != num_features:
        raise errors.NotFoundError.of(f"The bucket boundaries of {num_features} features were not restored.")
    return quantiles.boundaries


def _buckets_shapes(op: Operation) -> list[Dims]:
    return [tensor.dims for tensor in op.inputs[: len(op.outputs)]]


@define_op("BoostedTreesBucketize", shape=_buckets_shapes, gradient=None, effects=PURE)
def _bucketize_kernel(features: list[np.ndarray], boundaries: list[np.ndarray]) -> list[np.ndarray]:
    return [np.searchsorted(limits[:-1], x).astype(np.int32) for x, limits in zip(features, boundaries)]


def _add_tree(logits: np.ndarray, tree: TreeEnsemble.Tree, weight: float, features: list[np.ndarray]) -> None:
    pending = [(0, np.arange(len(logits)))]
    for index, rows in pending:
        node = tree.nodes[index]
        kind = node.WhichOneof("node")
        if kind == "leaf":
            logits[rows] += np.float32(weight) * np.array(
                node.leaf.vector.value or node.leaf.scalar, np.float32
            )
            continue
        require(
            kind is not None, "Node {} of a tree is no leaf, and no bucketized or categorical split", index
        )
        split = node.bucketized_split if kind == "bucketized_split" else node.categorical_split
        require(min(split.left_id, split.right_id) > index, "Node {} of a tree leads back to another", index)
        values = features[split.feature_id].reshape(len(logits), -1)[rows, split.dimension_id]
        is_left = values <= split.value if kind == "bucketized_split" else values == split.value
        sides = (split.left_id, rows[is_left]), (split.right_id, rows[~is_left])
        pending += [side for side in sides if side[1].size]


def _logits_shape(op: Operation) -> Dims:
    return ((op.inputs[1].dims or (None,))[0], op.attrs["logits_dimension"])


@define_op("BoostedTreesPredict", shape=_logits_shape, gradient=None, effects=Effect.READS)
def _predict_kernel(ensemble: _Ensemble, features: list[np.ndarray], *, logits_dimension: int) -> np.ndarray:
    if ensemble.stored is None:
        raise errors.NotFoundError.of("The tree ensemble was not restored.")
    logits = np.zeros((len(features[0]), logits_dimension), np.float32)
    for tree, weight in zip(ensemble.stored.trees, ensemble.stored.tree_weights) if logits.size else ():
        _add_tree(logits, tree, weight, features)
    return logits
