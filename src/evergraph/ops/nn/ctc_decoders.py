"""Greedy and beam-search decoding of the output of a network trained with the CTC loss."""

from __future__ import annotations

import collections
import heapq
import itertools
import math
from collections.abc import Sequence

import numpy as np

from evergraph.graph import Dims, Operation, SparseTensor, Tensor, TensorLike, apply_op
from evergraph.ops.core import PURE, define_op, merge_size, require, with_rank
from evergraph.ops.nn.ctc_losses import check_frames, log_probabilities

_Path = tuple[int, ...]
# A prefix's log probabilities: in all, of its alignments that end in a blank, and of the rest.
_Scores = tuple[float, float, float]


def _shape(op: Operation) -> list[Dims]:
    paths = op.attrs.get("top_paths", 1)
    batch = merge_size(with_rank(op.inputs[0].dims, 3)[1], with_rank(op.inputs[1].dims, 1)[0])
    parts: list[Dims] = [(None, 2), (None,), (2,)]
    return [*(part for part in parts for _ in range(paths)), (batch, paths)]


def _as_sparse(rows: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    indices = np.array([(i, j) for i, row in enumerate(rows) for j in range(len(row))], np.int64).reshape(
        -1, 2
    )
    shape = np.array([len(rows), max(map(len, rows), default=0)], np.int64)
    return indices, np.fromiter(itertools.chain(*rows), np.int64), shape


def _merged(path: Sequence[int], merge: bool) -> Sequence[int]:
    return [label for label, _ in itertools.groupby(path)] if merge else path


@define_op("CTCGreedyDecoder", shape=_shape, gradient=None, effects=PURE)
def _greedy_kernel(
    logits: np.ndarray, lengths: np.ndarray, *, merge_repeated: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    check_frames(logits, lengths)
    frames, _, classes = logits.shape
    best = (
        _merged(row[:length], merge_repeated) for row, length in zip(logits.argmax(-1).T.tolist(), lengths)
    )
    scores = -logits.max(-1).sum(0, where=np.arange(frames)[:, None] < lengths)
    return *_as_sparse([[label for label in row if label != classes - 1] for row in best]), scores[:, None]


def _log_sum(a: float, b: float) -> float:
    """`np.logaddexp`, which is several times slower on single numbers."""
    larger, smaller = (a, b) if a > b else (b, a)
    return larger if smaller == -math.inf else larger + math.log1p(math.exp(smaller - larger))


def _advance(beam: dict[_Path, _Scores], frame: list[float], width: int) -> dict[_Path, _Scores]:
    """The beam after one more frame, the best first.

    Prefixes grow one at a time, and each new one pushes out the worst so far. One that is out by the time
    its parent has grown does not grow itself, so this is not quite the best `width` of all candidates.
    """
    blank, scores = len(frame) - 1, dict[_Path, _Scores]()

    def reach(prefix: _Path, label: int) -> float:
        # Saying a label twice takes a blank in between.
        total, closed, _ = beam[prefix]
        return frame[label] + (closed if prefix[-1:] == (label,) else total)

    for prefix, (total, _, open_) in beam.items():
        open_ += frame[prefix[-1]] if prefix else 0
        if prefix and prefix[:-1] in beam:
            open_ = _log_sum(open_, reach(prefix[:-1], prefix[-1]))
        scores[prefix] = _log_sum(total + frame[blank], open_), total + frame[blank], open_
    heap = sorted((total, -rank, prefix) for rank, (prefix, (total, _, _)) in enumerate(scores.items()))
    arrivals, best, stunted = itertools.count(len(heap)), max(frame[:blank], default=-math.inf), set[_Path]()
    children = collections.defaultdict(set)
    for prefix in filter(None, beam):
        children[prefix[:-1]].add(prefix[-1])
    labels = np.array(frame[:blank])
    for prefix, (total, _, _) in beam.items():
        if prefix in stunted:
            continue
        bar = heap[0][0] if len(heap) == width else -math.inf
        promising = (labels > bar - total).nonzero()[0].tolist() if total + best > bar else ()
        for label in sorted({*promising, *children[prefix]}):
            if (child := (*prefix, label)) in scores:
                continue
            score = reach(prefix, label)
            if score <= (heap[0][0] if len(heap) == width else -math.inf):
                stunted.add(child)
                continue
            scores[child] = score, -math.inf, score
            heapq.heappush(heap, (score, -next(arrivals), child))
            if len(heap) > width:
                del scores[heapq.heappop(heap)[-1]]
    return {prefix: scores[prefix] for *_, prefix in sorted(heap, reverse=True)}


def _search(logs: np.ndarray, width: int) -> list[tuple[_Path, float]]:
    """The likeliest label sequences for one example's frames, the best first."""
    beam: dict[_Path, _Scores] = {(): (0.0, 0.0, -math.inf)}
    for frame in logs.tolist():
        beam = _advance(beam, frame, width)
    return [(prefix, total) for prefix, (total, _, _) in beam.items()]


@define_op("CTCBeamSearchDecoder", shape=_shape, gradient=None, effects=PURE)
def _beam_search_kernel(
    logits: np.ndarray, lengths: np.ndarray, *, beam_width: int, top_paths: int, merge_repeated: bool
) -> tuple[list[np.ndarray], list[np.ndarray], list[np.ndarray], np.ndarray]:
    check_frames(logits, lengths)
    require(
        top_paths <= beam_width, "requested more paths than the beam width: {} > {}", top_paths, beam_width
    )
    logs = log_probabilities(logits)
    found = [_search(logs[:length, i], beam_width)[:top_paths] for i, length in enumerate(lengths)]
    require(all(len(paths) == top_paths for paths in found), "Less leaves in the beam search than requested.")
    decoded = [
        _as_sparse([_merged(paths[rank][0], merge_repeated) for paths in found]) for rank in range(top_paths)
    ]
    indices, values, shapes = map(list, zip(*decoded))
    scores = np.array([[score for _, score in paths] for paths in found], logits.dtype)
    return indices, values, shapes, scores.reshape(-1, top_paths)


def ctc_greedy_decoder(
    inputs: TensorLike, sequence_length: TensorLike, merge_repeated: bool = True
) -> tuple[list[SparseTensor], Tensor]:
    """The best class of each time-major frame, without blanks, and minus the sum of those logits."""
    *path, scores = apply_op("CTCGreedyDecoder", [inputs, sequence_length], merge_repeated=merge_repeated)
    return [SparseTensor(*path)], scores


def ctc_beam_search_decoder(
    inputs: TensorLike,
    sequence_length: TensorLike,
    beam_width: int = 100,
    top_paths: int = 1,
    merge_repeated: bool = True,
) -> tuple[list[SparseTensor], Tensor]:
    """The likeliest label sequences and their log probabilities.

    `merge_repeated` also merges labels that a blank had kept apart, which is seldom wanted.
    """
    attrs = {"beam_width": beam_width, "top_paths": top_paths, "merge_repeated": merge_repeated}
    *parts, scores = apply_op("CTCBeamSearchDecoder", [inputs, sequence_length], None, **attrs)
    return [SparseTensor(*path) for path in zip(*parts)], scores


def ctc_beam_search_decoder_v2(
    inputs: TensorLike, sequence_length: TensorLike, beam_width: int = 100, top_paths: int = 1
) -> tuple[list[SparseTensor], Tensor]:
    """`ctc_beam_search_decoder` that keeps repeated labels."""
    return ctc_beam_search_decoder(inputs, sequence_length, beam_width, top_paths, merge_repeated=False)
