"""Choosing boxes by their scores. Equal scores are common, and are taken in 1.15.5's order on Linux."""

from __future__ import annotations

import heapq
from collections.abc import Callable

import numpy as np

# The overlaps of a box, or of each of several, with some others, by their indices.
Overlaps = Callable[[np.ndarray, np.ndarray], np.ndarray]

# std::sort leaves runs of this length to a stable sort.
_SHORT_RUN = 16
# So many candidates are compared at once.
_BLOCK = 128


class _Entry(float):
    """A negated score, which alone decides comparisons. `heapq` then moves as std::priority_queue does."""

    __slots__ = ("box",)
    box: int


def _push(queue: list[_Entry], box: int, score: float) -> None:
    entry = _Entry(-score)
    entry.box = box
    heapq.heappush(queue, entry)


def _select_with_queue(
    overlaps: Overlaps, scores: np.ndarray, limit: int, threshold: float, floor: float, sigma: float
) -> tuple[np.ndarray, np.ndarray]:
    scores, is_open = scores.copy(), scores > floor
    others, queue, chosen = np.flatnonzero(is_open), list[_Entry](), list[int]()
    for box, score in zip(others.tolist(), scores[others].tolist()):
        _push(queue, box, score)
    while len(others) and len(chosen) != limit:
        entry = heapq.heappop(queue)
        if not is_open[box := entry.box]:
            continue
        # A chosen box is queued once more as well, as in TensorFlow, since that moves its equals.
        _push(queue, box, score := float(scores[box]))
        if score == -entry:
            chosen.append(box)
            is_open[box], others = False, others[others != box]
            overlap = overlaps(np.array(box), others)
            if sigma > 0:
                scores[others] *= np.exp(-0.5 / sigma * overlap**2)
            stays = (overlap < threshold) & (scores[others] > floor)
            is_open[others], others = stays, others[stays]
    return np.array(chosen, np.int32), scores[chosen]


def _select_in_order(
    overlaps: Overlaps, order: np.ndarray, limit: int, threshold: float
) -> tuple[list[int], int]:
    """The boxes kept, and how many were looked at. Those after the last that is needed cost nothing."""
    chosen = list[int]()
    for start in range(0, len(order), _BLOCK):
        if len(chosen) == limit:
            return chosen, start
        block = order[start : start + _BLOCK]
        block = block[(overlaps(np.array(chosen, np.intp), block) < threshold).all(0)]
        is_open = np.ones(len(block), bool)
        for place, spared in enumerate(overlaps(block, block) < threshold):
            if is_open[place] and len(chosen) != limit:
                chosen.append(block[place])
                is_open &= spared
    return chosen, len(order)


def select_by_queue(
    overlaps: Overlaps, scores: np.ndarray, limit: int, threshold: float, floor: float, sigma: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The indices and scores kept, best first. With `sigma`, smaller overlaps lower a score."""
    if sigma == 0:
        order = np.flatnonzero(scores > floor)
        order = order[np.argsort(-scores[order])]
        chosen, seen = _select_in_order(overlaps, order, limit, threshold)
        # Only the queue knows which of equal scores comes first. That matters if one of them was chosen.
        values = scores[order[: seen + 1]]
        if not np.isin(values[1:][values[1:] == values[:-1]], scores[chosen]).any():
            return np.array(chosen, np.int32), scores[chosen]
    return _select_with_queue(overlaps, scores, limit, threshold, floor, sigma)


def _split(order: np.ndarray, scores: np.ndarray) -> int:
    """One step of std::sort's quicksort, in place. Returns where the lower scores start."""
    places = [1, len(order) // 2, len(order) - 1]
    first, middle, last = scores[order[places]]
    if first > middle:
        median = places[1 if middle > last else 2 if first > last else 0]
    else:
        median = places[0 if first > last else 2 if middle > last else 1]
    order[[0, median]] = order[[median, 0]]
    values = scores[order]
    lows, highs = np.flatnonzero(values <= values[0])[1:], np.flatnonzero(values >= values[0])[::-1]
    count = np.count_nonzero(lows[: len(highs)] < highs[: len(lows)])
    order[lows[:count]], order[highs[:count]] = order[highs[:count]], order[lows[:count]]
    return int(min([*lows[count : count + 1], *highs[:count][-1:]]))


def best_first(scores: np.ndarray) -> np.ndarray:
    """The indices by falling score, with ties where std::sort leaves them."""
    order = np.arange(len(scores))
    runs = [order]
    while runs:
        run = runs.pop()
        if len(run) > _SHORT_RUN and len(np.unique(scores[run])) < len(run):
            runs += np.split(run, [_split(run, scores)])
    return order[np.argsort(-scores[order], kind="stable")]


def select_by_sorting(
    overlaps: Overlaps, scores: np.ndarray, limit: int, threshold: float, floor: float
) -> list[int]:
    """The choice of `combined_non_max_suppression`, which keeps an overlap that equals the threshold."""
    others, chosen = np.flatnonzero(scores > floor), list[int]()
    others = others[best_first(scores[others])]
    while len(others) and len(chosen) < limit:
        chosen.append(others[0])
        others = others[1:][overlaps(others[0], others[1:]) <= threshold]
    return chosen
