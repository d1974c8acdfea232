"""The axes of views as the product routines take them: a fixed number of sizes and strides."""

from __future__ import annotations

from collections.abc import Sequence

from evergraph.runtime.backends.native.builder import Declined
from evergraph.runtime.backends.native.sizes import Size
from evergraph.runtime.backends.native.views import View


def joined_axes(count: int, views: Sequence[View], axes: slice) -> list[Size]:
    """Some axes as `count` of them: their sizes, and then the byte strides of each view."""
    joined: list[tuple[Size, list[Size]]] = []
    for size, *strides in zip(views[0].sizes[axes], *(view.byte_strides[axes] for view in views)):
        if size != 1:
            if joined and joined[-1][1] == [size * stride for stride in strides]:
                size *= joined.pop()[0]
            joined.append((size, strides))
    if len(joined) > count:
        raise Declined
    joined[:0] = [(1, [0] * len(views))] * (count - len(joined))
    return [size for size, _ in joined] + [each[number] for number in range(len(views)) for _, each in joined]
