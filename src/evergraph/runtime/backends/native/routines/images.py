"""Resizing and recolouring images of a few channels, with the same bits as the ops' kernels."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from evergraph.runtime.backends.native.llvm.function import WORD, Function, Words, routine
from evergraph.runtime.backends.native.llvm.kinds import F32, I64, Kind
from evergraph.runtime.backends.native.llvm.values import Value
from evergraph.runtime.backends.native.routines.conventions import in_parallel, operands

# Input threads mostly run beside each other, so only a large image or a batch is shared among workers.
_GRAIN = 1 << 17
Pixel = Sequence[Value]


def _blended(start: Value, end: Value, fraction: Value) -> Value:
    return (end - start) * fraction.splat(start.lanes) + start


def _tap(sources: Value, weights: Value, count: Value, index: Value) -> tuple[Value, Value, Value]:
    """Of tables with two rows: the places before and after a new one, and the share of the second."""
    before, after = (index.function.load(sources + at * WORD, I64) for at in (index, index + count))
    return before, after, index.function.load(weights + (index + count) * F32.size, F32)


def _resize_rows(f: Function, kind: Kind, channels: int) -> None:
    target, source, _, old_height, old_width, height, width, *tables = Words(f.parameters[2]).first(11)
    pixel = channels * kind.size
    with f.loop(f.parameters[1], f.parameters[0]) as row:
        *rows, down = _tap(tables[0], tables[1], height, row % height)
        lines = [source + (row // height * old_height + each) * old_width * pixel for each in rows]
        with f.loop(width) as column:
            *columns, across = _tap(tables[2], tables[3], width, column)
            left, right = ([f.load(y + x * pixel, kind, channels).to(F32) for y in lines] for x in columns)
            upper, lower = (_blended(start, end, across) for start, end in zip(left, right))
            f.store(target + (row * width + column) * (channels * F32.size), _blended(upper, lower, down))


def resize_bilinear(f: Function, kind: Kind, channels: int) -> None:
    """It gets both addresses, the count of images, their old and new sizes, and the tables of both axes."""
    given = operands(f)[1]
    grain = f.number(_GRAIN).divide_up(given[6])
    in_parallel(f, routine(_resize_rows, kind, channels), given[2] * given[5], grain, given.address)


def _largest(x: Value, y: Value) -> Value:
    return y.differs(y).where(y, x.larger(y))


def _smallest(x: Value, y: Value) -> Value:
    return y.differs(y).where(y, x.smaller(y))


def _fraction(x: Value) -> Value:
    return x - x.floor()


def _to_hue(red: Value, green: Value, blue: Value) -> Pixel:
    value = _largest(_largest(red, green), blue)
    chroma = value - _smallest(_smallest(red, green), blue)
    is_red, is_green = red.equals(value), green.equals(value)
    turn = is_red.where(green - blue, is_green.where(blue - red, red - green)) / chroma
    sixths = is_red.where(turn, turn + is_green.where(turn.like(2), 4))
    return (chroma > 0).where(_fraction(sixths / 6), 0), value, chroma


def _from_hue(hue: Value, value: Value, chroma: Value) -> Pixel:
    shares = abs(hue * 6 - 3) - 1, 2 - abs(hue * 6 - 2), 2 - abs(hue * 6 - 4)
    return [value + chroma * (share.larger(0).smaller(1) - 1) for share in shares]


def _adjust_hue(pixel: Pixel, delta: Value) -> Pixel:
    hue, value, chroma = _to_hue(*pixel)
    return _from_hue(_fraction(hue + delta), value, chroma)


def _adjust_saturation(pixel: Pixel, scale: Value) -> Pixel:
    hue, value, chroma = _to_hue(*pixel)
    return _from_hue(hue, value, (value > 0).where((chroma * scale).larger(0).smaller(value), 0))


def _to_hsv(pixel: Pixel, _: Value) -> Pixel:
    hue, value, chroma = _to_hue(*pixel)
    return hue, (value > 0).where(chroma / value, 0), value


def _to_rgb(pixel: Pixel, _: Value) -> Pixel:
    hue, saturation, value = pixel
    return _from_hue(hue, value, saturation * value)


COLOUR_OPS: dict[str, Callable[[Pixel, Value], Pixel]] = {
    "AdjustHue": _adjust_hue,
    "AdjustSaturation": _adjust_saturation,
    "RGBToHSV": _to_hsv,
    "HSVToRGB": _to_rgb,
}


def _recolour_some(f: Function, op_type: str) -> None:
    begin, end, given = *f.parameters[:2], Words(f.parameters[2])
    target, source, amount = given[0], given[1], f.load(given.beyond(3).address, F32)
    most = f.target.vector_bytes // F32.size
    middle = begin + ((end - begin) & -most)
    for lanes, first, last in (most, begin, middle), (1, middle, end):
        with f.loop(last, first, lanes) as index:
            mixed = f.load(source + index * 3 * F32.size, F32, 3 * lanes)
            pixel = [mixed.shuffled(range(channel, 3 * lanes, 3)) for channel in range(3)]
            x, y, z = COLOUR_OPS[op_type](pixel, amount.splat(lanes))
            if lanes == 1:
                mixed = f.joined([x, y, z])
            else:
                order = [channel * lanes + lane for lane in range(lanes) for channel in range(3)]
                mixed = x.shuffled(range(2 * lanes), y).shuffled(order, z.shuffled(range(2 * lanes)))
            f.store(target + index * 3 * F32.size, mixed)


def recolour(f: Function, op_type: str) -> None:
    """It gets both addresses, the count of pixels, and the bits of the op's float32 amount."""
    given = operands(f)[1]
    in_parallel(f, routine(_recolour_some, op_type), given[2], _GRAIN, given.address)
