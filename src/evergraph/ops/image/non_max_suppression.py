"""Non-maximum suppression: keeping the best of boxes that overlap."""

from __future__ import annotations

import math

import numpy as np

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, convert_to_tensor, name_scope
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    define_op,
    known_value,
    merge_size,
    require,
    with_rank,
)
from evergraph.ops.image.box_ranking import Overlaps, best_first, select_by_queue, select_by_sorting


def _intersections_over_unions(boxes: np.ndarray, scores: np.ndarray, threshold: float) -> Overlaps:
    require(0 <= threshold <= 1, "iou_threshold must be in [0, 1], got {}", threshold)
    require(
        boxes.shape == (scores.size, 4), "boxes must have 4 columns and a row for each score: {}", boxes.shape
    )
    low, high = np.minimum(boxes[:, :2], boxes[:, 2:]).T, np.maximum(boxes[:, :2], boxes[:, 2:]).T
    areas = (high - low).prod(0)

    def overlaps(chosen: np.ndarray, others: np.ndarray) -> np.ndarray:
        first = chosen[..., None]
        height, width = (
            (np.minimum(ends[first], ends[others]) - np.maximum(starts[first], starts[others])).clip(0)
            for starts, ends in zip(low, high)
        )
        shared = height * width
        return np.divide(
            shared, areas[first] + areas[others] - shared, out=np.zeros_like(shared), where=shared > 0
        )

    return overlaps


def _suppression_shape(op: Operation) -> list[Dims]:
    boxes, scores = with_rank(op.inputs[0].dims, 2), with_rank(op.inputs[1].dims, 1)
    for setting in op.inputs[2:]:
        with_rank(setting.dims, 0)
    merge_size(boxes[0], scores[0])
    merge_size(boxes[1], scores[0] if op.type.endswith("Overlaps") else 4)
    limit = known_value(op.inputs[2]) if op.attrs.get("pad_to_max_output_size") else None
    selected: Dims = (None if limit is None else int(limit),)
    return [selected] if len(op.outputs) == 1 else [*[selected] * (len(op.outputs) - 1), ()]


@define_op("NonMaxSuppressionV5", shape=_suppression_shape, gradient=UNDEFINED, effects=PURE)
def _soft_kernel(
    boxes: np.ndarray,
    scores: np.ndarray,
    limit: int,
    threshold: float,
    floor: float,
    sigma: float,
    *,
    pad_to_max_output_size: bool,
) -> tuple[np.ndarray, ...]:
    require(sigma >= 0, "soft_nms_sigma must be >= 0, got {}", sigma)
    overlaps = _intersections_over_unions(boxes, scores, threshold)
    indices, kept = select_by_queue(overlaps, scores, limit, threshold, floor, sigma)
    padding = (0, limit - len(indices) if pad_to_max_output_size else 0)
    return np.pad(indices, padding), np.pad(kept, padding), np.array(len(indices), np.int32)


@define_op("NonMaxSuppressionV4", shape=_suppression_shape, gradient=UNDEFINED, effects=PURE)
def _padded_kernel(
    boxes: np.ndarray,
    scores: np.ndarray,
    limit: int,
    threshold: float,
    floor: float,
    *,
    pad_to_max_output_size: bool,
) -> tuple[np.ndarray, ...]:
    return _soft_kernel(
        boxes, scores, limit, threshold, floor, 0, pad_to_max_output_size=pad_to_max_output_size
    )[::2]


@define_op("NonMaxSuppressionV2", shape=_suppression_shape, gradient=None, effects=PURE)
@define_op("NonMaxSuppressionV3", shape=_suppression_shape, gradient=UNDEFINED, effects=PURE)
def _plain_kernel(
    boxes: np.ndarray, scores: np.ndarray, limit: int, threshold: float, floor: float = -math.inf
) -> np.ndarray:
    return select_by_queue(
        _intersections_over_unions(boxes, scores, threshold), scores, limit, threshold, floor
    )[0]


@define_op("NonMaxSuppression", shape=_suppression_shape, gradient=None, effects=PURE)
def _oldest_kernel(boxes: np.ndarray, scores: np.ndarray, limit: int, *, iou_threshold: float) -> np.ndarray:
    return _plain_kernel(boxes, scores, limit, iou_threshold)


@define_op("NonMaxSuppressionWithOverlaps", shape=_suppression_shape, gradient=None, effects=PURE)
def _overlaps_kernel(
    matrix: np.ndarray, scores: np.ndarray, limit: int, threshold: float, floor: float
) -> np.ndarray:
    require(
        matrix.shape == scores.shape * 2,
        "overlaps must be square, with a row for each score: {}",
        matrix.shape,
    )
    return select_by_queue(
        lambda boxes, others: matrix[others, boxes[..., None]], scores, limit, threshold, floor
    )[0]


def _thresholds(iou: TensorLike, score: TensorLike) -> tuple[Tensor, Tensor]:
    return convert_to_tensor(iou, name="iou_threshold"), convert_to_tensor(score, name="score_threshold")


def non_max_suppression(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    name: str | None = None,
) -> Tensor:
    """The indices of the best boxes, without those that overlap a better one by `iou_threshold` or more."""
    with name_scope(name, "non_max_suppression"):
        thresholds = _thresholds(iou_threshold, score_threshold)
        return apply_op("NonMaxSuppressionV3", [boxes, scores, max_output_size, *thresholds])


def non_max_suppression_padded(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    pad_to_max_output_size: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The indices that `non_max_suppression` gives, padded with zeros if asked, and their number."""
    with name_scope(name, "non_max_suppression_padded"):
        inputs = [boxes, scores, max_output_size, *_thresholds(iou_threshold, score_threshold)]
        return apply_op("NonMaxSuppressionV4", inputs, pad_to_max_output_size=pad_to_max_output_size)


def non_max_suppression_with_scores(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    soft_nms_sigma: TensorLike = 0.0,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Indices and scores. With `soft_nms_sigma`, overlaps below the threshold lower a box's score."""
    with name_scope(name, "non_max_suppression_with_scores"):
        inputs = [boxes, scores, max_output_size, *_thresholds(iou_threshold, score_threshold)]
        return apply_op(
            "NonMaxSuppressionV5", [*inputs, convert_to_tensor(soft_nms_sigma, name="soft_nms_sigma")]
        )[:2]


def non_max_suppression_overlaps(
    overlaps: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    overlap_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    name: str | None = None,
) -> Tensor:
    """`non_max_suppression` with a given matrix of overlaps."""
    with name_scope(name, "non_max_suppression_overlaps"):
        threshold = convert_to_tensor(overlap_threshold, name="overlap_threshold")
        return apply_op(
            "NonMaxSuppressionWithOverlaps", [overlaps, scores, max_output_size, threshold, score_threshold]
        )


def _combined_shape(op: Operation) -> list[Dims]:
    batch, _, classes = with_rank(op.inputs[1].dims, 3)
    batch = merge_size(batch, with_rank(op.inputs[0].dims, 4)[0])
    per_class, total = known_value(op.inputs[2]), known_value(op.inputs[3])
    count = None if total is None else int(total)
    if op.attrs["pad_per_class"]:
        count = None if not (count and classes and per_class) else min(count, classes * int(per_class))
    return [(batch, count, 4), (batch, count), (batch, count), (batch,)]


@define_op("CombinedNonMaxSuppression", shape=_combined_shape, gradient=UNDEFINED, effects=PURE)
def _combined_kernel(
    boxes: np.ndarray,
    scores: np.ndarray,
    per_class: int,
    total: int,
    threshold: float,
    floor: float,
    *,
    pad_per_class: bool,
    clip_boxes: bool,
) -> tuple[np.ndarray, ...]:
    require(per_class > 0 and total > 0, "The sizes must be > 0, got {} and {}", per_class, total)
    boxes, classes = np.broadcast_to(boxes, (*scores.shape, 4)), scores.shape[2]
    total = min(total, per_class * classes) if pad_per_class else total
    # Four corners, the score and the class.
    results, counts = np.zeros((len(boxes), total, 6), np.float32), np.zeros(len(boxes), np.int32)
    for image, (places, marks) in enumerate(zip(boxes, scores)):
        found = []
        for kind in range(classes):
            overlaps = _intersections_over_unions(places[:, kind], marks[:, kind], threshold)
            chosen = select_by_sorting(overlaps, marks[:, kind], per_class, threshold, floor)
            found += [(*places[index, kind], marks[index, kind], kind) for index in chosen]
        rows = np.reshape(found, (-1, 6))
        best = rows[best_first(rows[:, 4])[:total]]
        results[image, : len(best)], counts[image] = best, len(best)
    corners = results[..., :4]
    return corners.clip(0, 1) if clip_boxes else corners, results[..., 4], results[..., 5], counts


def combined_non_max_suppression(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size_per_class: TensorLike,
    max_total_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    pad_per_class: bool = False,
    clip_boxes: bool = True,
    name: str | None = None,
) -> tuple[Tensor, ...]:
    """Suppress within each class of each image. Gives boxes, scores, classes and their number."""
    with name_scope(name, "combined_non_max_suppression"):
        thresholds = _thresholds(iou_threshold, score_threshold)
        inputs = [boxes, scores, max_output_size_per_class, max_total_size, *thresholds]
        return apply_op(
            "CombinedNonMaxSuppression", inputs, pad_per_class=pad_per_class, clip_boxes=clip_boxes
        )
