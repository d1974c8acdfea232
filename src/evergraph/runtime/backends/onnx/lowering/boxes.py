"""Non-maximum suppression. Of boxes with equal scores, onnxruntime takes the earlier one first."""

from __future__ import annotations

import math
from collections.abc import Sequence

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import (
    as_size,
    known,
    reshaped,
    sizes_of,
    vector,
)
from evergraph.runtime.backends.onnx.nodes import Unsupported


def _selected(
    b: Builder, boxes: Tensor, scores: Tensor, limit: Tensor, overlap: Tensor, floor: Tensor
) -> Tensor:
    """A row of the image, the class and the box for each choice. `scores` is [images, classes, boxes]."""
    operands = [boxes, scores, b.int64(limit)[None], overlap[None], floor[None]]
    return b.cast(b.emit("NonMaxSuppression", *operands, dtype=dtypes.int64, dims=(None, 3)), dtypes.int32)


@lowers(*(f"NonMaxSuppression{version}" for version in ("", "V2", "V3", "V4", "V5")))
def _suppress(b: Builder, op: Operation) -> Sequence[Tensor]:
    boxes, scores, limit, *given = (
        x if at == 2 else b.cast(x, dtypes.float32) for at, x in enumerate(op.inputs)
    )
    overlap = given[0] if given else ops.constant(op.attrs["iou_threshold"])
    floor = given[1] if len(given) > 1 else ops.constant(-math.inf)
    if len(given) > 2 and known(given[2], "soft_nms_sigma"):
        raise Unsupported("does not convert with a soft_nms_sigma")
    # 1.15.5 drops an overlap that equals the threshold, and ONNX keeps it.
    most = ops.where_v2(limit < 0, ops.size(scores), limit)
    most = ops.where_v2(overlap > 0, most, ops.minimum(most, 1))
    indices = _selected(b, boxes[None], scores[None, None], most, overlap * (1 - 2.0**-24), floor)[:, 2]
    results, count = [indices], ops.size(indices)
    if op.type.endswith("V5"):
        results.append(ops.gather(op.inputs[1], indices))
    if op.attrs.get("pad_to_max_output_size"):
        results = [ops.pad(x, vector([0, limit - count])[None]) for x in results]
    return *results, count


@lowers("CombinedNonMaxSuppression")
def _combined(b: Builder, op: Operation) -> Sequence[Tensor]:
    boxes, scores, per_class, most, overlap, floor = op.inputs
    batch, count, classes = sizes_of(b.with_dims(scores, (None,) * 3))
    total = as_size(ops.minimum(most, per_class * classes) if op.attrs["pad_per_class"] else most)
    # Each class of each image counts as an image, since it may have boxes of its own.
    boxes = ops.transpose(ops.broadcast_to(boxes, vector([batch, count, classes, 4])), [0, 2, 1, 3])
    scores = ops.transpose(scores, [0, 2, 1])
    rows = batch * classes
    found = _selected(
        b, reshaped(boxes, rows, count, 4), reshaped(scores, rows, 1, count), per_class, overlap, floor
    )
    chosen = ops.scatter_nd(found[:, ::2], ops.ones_like(found[:, 0]), vector([rows, count]))
    chosen, scores = (reshaped(x, batch, classes * count) for x in (chosen, scores))
    ranked = ops.where_v2(chosen > 0, scores, -math.inf)
    spare = reshaped(vector([0, 0, 0, total]), 2, 2)
    best, places = ops.top_k(ops.pad(ranked, spare, constant_values=-math.inf), total)
    valid = ops.minimum(ops.reduce_sum(chosen, 1), total)
    is_valid = ops.range(total) < valid[:, None]
    places = ops.where_v2(is_valid, places, 0)
    corners = ops.gather(reshaped(boxes, batch, classes * count, 4), places, axis=1, batch_dims=1)
    corners = ops.clip_by_value(corners, 0.0, 1.0) if op.attrs["clip_boxes"] else corners
    kinds = b.cast(places // count, dtypes.float32)
    return ops.where_v2(is_valid[..., None], corners, 0.0), ops.where_v2(is_valid, best, 0.0), kinds, valid
