"""Recognising the arithmetic of LSTM, GRU and plain tanh cells, whoever wrote it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple

from evergraph.runtime.program import Slot
from evergraph.runtime.rewrites.patterns import Match, Op, Pattern, number, scalar
from evergraph.runtime.rewrites.recurrence.layers import GRULayer, Layer, LSTMLayer, TanhLayer


class Cell(NamedTuple):
    """One turn of a recurrent layer. The first state is also its output."""

    layer: Callable[..., Layer]
    x: Slot
    before: list[Slot]
    after: list[Slot]
    parameters: list[Slot]


_x, _h, _c = Pattern(), Pattern(), Pattern()
_weights = [Pattern(), Pattern()]
_biases = [Pattern(), Pattern()]


def _columns() -> Pattern:
    return scalar(1) | scalar(-1)


def _projection(state: Pattern, index: int = 0) -> Pattern:
    joined = Op("ConcatV2", _x, state, _columns())
    product = Op("MatMul", joined, _weights[index], transpose_a=False, transpose_b=False)
    return Op("BiasAdd Add AddV2", product, _biases[index], data_format="NHWC")


def _parts(whole: Pattern, count: int) -> list[Pattern]:
    axis = _columns()
    return [Op("Split", axis, whole, num_split=count) for _ in range(count)]


_i, _j, _f, _o = _parts(_projection(_h), 4)
_forget_bias = scalar()
_MEMORY = Op("Sigmoid", _f | (_f + _forget_bias)) * _c + Op("Sigmoid", _i) * Op("Tanh", _j)
_LSTM = Op("Sigmoid", _o) * Op("Tanh", _MEMORY)

_reset, _update = _parts(Op("Sigmoid", _projection(_h)), 2)
_GRU = _update * _h + (1 - _update) * Op("Tanh", _projection(_reset * _h, 1))

_TANH = Op("Tanh", _projection(_h))


def _sized(match: Match, cell: Cell, widths: list[int]) -> Cell | None:
    """`cell` with its parameters, if static sizes rule out that an op would raise or broadcast."""
    shapes = [slot.dims for slot in (cell.x, *cell.before)]
    sizes = [dims[1] for dims in shapes if dims and len(dims) == 2 and dims[1]]
    if len(sizes) < len(shapes) or len(set(sizes[1:])) > 1:
        return None
    for weights, bias, width in zip(_weights, _biases, widths):
        columns = width * sizes[1]
        if match[weights].dims != (sizes[0] + sizes[1], columns) or match[bias].dims != (columns,):
            return None
        cell.parameters.extend([match[weights], match[bias]])
    return cell


def cell_behind(output: Slot) -> Cell | None:
    if match := _LSTM.find(output):
        *order, last = (match[gate].index for gate in (_i, _j, _f, _o))
        if sorted(order) != [0, 1, 2] or last != 3:
            return None
        forget_bias = (_forget_bias in match and number(match[_forget_bias])) or 0.0
        layer = functools.partial(LSTMLayer, order=order, forget_bias=forget_bias)
        return _sized(
            match, Cell(layer, match[_x], [match[_h], match[_c]], [output, match[_MEMORY]], []), [4]
        )
    if (match := _GRU.find(output)) and (match[_reset].index, match[_update].index) == (0, 1):
        return _sized(match, Cell(GRULayer, match[_x], [match[_h]], [output], []), [2, 1])
    if match := _TANH.find(output):
        return _sized(match, Cell(TanhLayer, match[_x], [match[_h]], [output], []), [1])
    return None
