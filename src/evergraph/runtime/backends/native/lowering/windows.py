"""A window that slides over the height and width of NHWC images, as views of the padded images."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from evergraph.runtime.backends.native.builder import Builder
from evergraph.runtime.backends.native.lowering.joining import padded
from evergraph.runtime.backends.native.lowering.registry import Lowering
from evergraph.runtime.backends.native.sizes import Size, at_most, floor_quotient, larger
from evergraph.runtime.backends.native.views import View

T = TypeVar("T")
_TO_NHWC = {"NHWC": (0, 1, 2, 3), "NCHW": (0, 2, 3, 1)}


def channels_last(c: Lowering, items: Sequence[T]) -> tuple[T, ...]:
    """Sizes or steps in the op's `data_format`, in the order of NHWC."""
    c.b.require(len(items) == 4 and c.attrs["data_format"] in _TO_NHWC)
    return tuple(items[axis] for axis in _TO_NHWC[c.attrs["data_format"]])


def images_of(c: Lowering, value: Any) -> View:
    """An input in the op's `data_format`, as NHWC."""
    return c.floats(value, 4).permuted(channels_last(c, range(4)))


def as_output(c: Lowering, images: View) -> View:
    """NCHW is only a view, so a network of such ops stays NHWC in memory."""
    return images if c.attrs["data_format"] == "NHWC" else images.permuted((0, 3, 1, 2))


class Axis(NamedTuple):
    size: Size
    window: int
    stride: int
    dilation: int
    before: Size
    after: Size
    output: Size


class Window(NamedTuple):
    height: Axis
    width: Axis

    @classmethod
    def of(
        cls, c: Lowering, sizes: Sequence[Size], window: Sequence[Size], is_dilated: bool = True
    ) -> Window:
        """As the op's attributes slide it over images of those sizes."""
        b, attrs = c.b, c.attrs
        strides, dilations = attrs["strides"], attrs.get("dilations") if is_dilated else None
        b.require(attrs["padding"] in ("SAME", "VALID") and len(sizes) == 4)
        strides, dilations = channels_last(c, strides), channels_last(c, dilations or [1] * 4)
        for steps in strides, dilations:
            b.require(steps[0] == steps[3] == 1 and min(steps) > 0)
        axes = []
        for size, width, stride, dilation in zip(sizes[1:3], window, strides[1:3], dilations[1:3]):
            b.require(isinstance(width, int) and width > 0)
            assert isinstance(width, int)
            span, margin = (width - 1) * dilation + 1, 0
            if attrs["padding"] == "SAME":
                output = floor_quotient(size + stride - 1, stride)
                margin = larger((output - 1) * stride + span - size, 0)  # type: ignore[assignment]
            else:
                output = floor_quotient(size - span + stride, stride)
            b.require(at_most(span, size + margin))
            before = floor_quotient(margin, 2)
            axes.append(Axis(size, width, stride, dilation, before, margin - before, output))
        return cls(*axes)

    @property
    def margins(self) -> list[tuple[Size, Size]]:
        return [(0, 0), *((axis.before, axis.after) for axis in self), (0, 0)]

    @property
    def cells(self) -> int:
        return self.height.window * self.width.window

    def output_sizes(self, batch: Size, depth: Size) -> tuple[Size, ...]:
        return batch, self.height.output, self.width.output, depth

    def over(self, images: View) -> View:
        """Of padded images. The axes are the batch, the output's two, the window's two, and the depth."""
        steps = images.strides[1:3]
        sizes = images.sizes[0], *(a.output for a in self), *(a.window for a in self), images.sizes[3]
        slides, spreads = (
            [step * getattr(a, name) for step, a in zip(steps, self)] for name in ("stride", "dilation")
        )
        return images._replace(sizes=sizes, strides=(images.strides[0], *slides, *spreads, images.strides[3]))

    def padded(self, b: Builder, images: View, fill: float = 0) -> View:
        return padded(b, b.dense(images), self.margins, b.constant(fill, images.dtype))

    def patches(self, b: Builder, images: View, fill: float = 0) -> View:
        return self.over(self.padded(b, images, fill))

    def each_cell(self, patches: View) -> Iterator[View]:
        for row, column in itertools.product(range(self.height.window), range(self.width.window)):
            yield patches.at(4, column).at(3, row)

    def inside(self, images: View) -> View:
        """Padded images without their margins."""
        return images.sliced(1, self.height.before, self.height.size).sliced(
            2, self.width.before, self.width.size
        )

    def padded_sizes(self, batch: Size, depth: Size) -> tuple[Size, ...]:
        return batch, *(axis.before + axis.size + axis.after for axis in self), depth
