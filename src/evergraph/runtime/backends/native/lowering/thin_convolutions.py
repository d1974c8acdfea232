"""Convolutions to a few channels, as at the end of a generator.

A product of that width would leave most lanes idle. So each pixel is multiplied by all the filter's cells at
once, and an output is a sum of its neighbours' products.
"""

from __future__ import annotations

from evergraph.runtime.backends.native.builder import Builder
from evergraph.runtime.backends.native.lowering.joining import Margins
from evergraph.runtime.backends.native.lowering.matmul import multiply
from evergraph.runtime.backends.native.lowering.sparse_products import may_assume_finite, require_finite
from evergraph.runtime.backends.native.lowering.windows import Window
from evergraph.runtime.backends.native.routines.loops import combined
from evergraph.runtime.backends.native.sizes import Size, hint, product
from evergraph.runtime.backends.native.views import View

_MOST_COLUMNS, _LEAST_DEPTH, _TERMS_AT_ONCE = 4, 8, 13


def is_thin(window: Window, depth: Size, columns: Size) -> bool:
    """Whether this way pays, from `depth` channels to `columns`. The products must not dwarf the images."""
    is_narrow = isinstance(columns, int) and 0 < columns <= _MOST_COLUMNS and hint(depth) >= _LEAST_DEPTH
    return is_narrow and window.cells > 1 and window.cells * hint(columns) <= 8 * hint(depth)


def cell_products(b: Builder, images: View, filter: View, margins: Margins) -> View:
    """The axes are those of the padded pixels, the filter's two, and its columns."""
    height, width, depth, columns = filter.sizes
    sizes = [size + sum(pair) for size, pair in zip(images.sizes[:3], margins)]
    is_padded = any(pair != (0, 0) for pair in margins)
    inside = whole = b.new(images.dtype, (*sizes, height * width * columns), zeros=is_padded)
    for axis in 1, 2:
        inside = inside.sliced(axis, margins[axis][0], images.sizes[axis])
    multiply(b, b.dense(images), b.reshape(filter.permuted((2, 0, 1, 3)), (depth, whole.sizes[3])), inside)
    return b.reshape(whole, (*sizes, height, width, columns))


def summed(b: Builder, window: Window, products: View) -> View:
    """For each place of the window, the sum of its pixels' products with the cells that lie on them."""
    patches = window.over(products.at(4, 0).at(3, 0))
    strides = [own + cell for own, cell in zip(patches.strides[3:5], products.strides[3:5])]
    patches = patches._replace(strides=(*patches.strides[:3], *strides, patches.strides[5]))
    terms = list(window.each_cell(patches))
    while len(terms) > 1:
        terms = [b.map(combined, *terms[:_TERMS_AT_ONCE], options=("sum",)), *terms[_TERMS_AT_ONCE:]]
    return terms[0]


def filter_gradient(b: Builder, window: Window, images: View, grad: View) -> View | None:
    """With the roles exchanged: the window slides over the gradient, mirrored. Its strides must be 1."""
    if not may_assume_finite(b):
        return None
    require_finite(b, images := b.dense(images))
    spans = [(axis.window - 1) * axis.dilation for axis in window]
    mirrored = Window(
        *(
            axis._replace(
                size=axis.output, before=span - axis.before, after=span - axis.after, output=axis.size
            )
            for axis, span in zip(window, spans)
        )
    )
    patches = mirrored.patches(b, grad).permuted((3, 4, 5, 0, 1, 2))
    result = b.new(grad.dtype, (*patches.sizes[:3], images.sizes[3]))
    multiply(b, patches, b.reshape(images, (product(images.sizes[:3]), images.sizes[3])), result)
    return b.dense(result.flipped(0).flipped(1).permuted((0, 1, 3, 2)))
