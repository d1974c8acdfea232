"""Matrix products whose rows and depth may each span three axes, which makes a convolution one too.

Each result is summed in one order, however the work is shared among threads.
"""

from __future__ import annotations

from evergraph.runtime.backends.native.llvm.function import (
    WORD,
    Function,
    Number,
    Routine,
    Target,
    Words,
    routine,
)
from evergraph.runtime.backends.native.llvm.kinds import Kind
from evergraph.runtime.backends.native.llvm.values import Value
from evergraph.runtime.backends.native.routines.conventions import c_function, in_parallel, operands
from evergraph.runtime.backends.native.routines.transposing import transposed

# The operands, with strides in bytes. `B` is a matrix, or panels that `pack` made if its depth stride is -1.
_A, _B, _C, _COLUMNS, _ADDS, _B_DEPTH, _B_COLUMN = range(7)
# Two batch axes, with sizes and strides for A, B and C; three for rows, for A and C; three for depth, for A.
_BATCH, _ROWS, _DEPTH = 7, 15, 24
# Room for how the work is shared, and then what `tiles_for` gives.
_SPLIT, _TILES = 30, 31
_BY_BATCH, _BY_ROWS, _BY_COLUMNS = range(3)

# A panel stays in the first cache, and a block of rows in the second.
_PANEL_BYTES, _MOST_DEPTH, _BLOCK_ROWS = 20480, 320, 192
_TILE_ROWS = (6, 4, 2, 1)
TILE_WORDS = 2 * len(_TILE_ROWS) + 1
# The multiplications that a thread is worth waking for.
_GRAIN = 200_000
# What a tile is told.
_SEGMENTS, _SEGMENT_COUNT, _LENGTH, _A_STEP, _PANEL, _PANEL_STEP, _OFFSET, _WIDTH, _ACCUMULATES = range(9)


def _vectors(target: Target) -> int:
    """Across a tile. With six rows, the sums then fill three quarters of the registers."""
    return target.vector_registers // 8


def panel_width(target: Target, kind: Kind) -> int:
    return _vectors(target) * target.vector_bytes // kind.size


def _tile(f: Function, kind: Kind, rows: int, width: int | None) -> None:
    """A few rows times a panel. It gets its orders, and for each row an address in A and one in C.

    Without a `width`, it reads a whole panel and takes the number of columns from its orders.
    """
    orders, addresses = Words(f.parameters[0]), Words(f.parameters[1])
    lanes, columns = f.target.vector_bytes // kind.size, width or panel_width(f.target, kind)
    vectors = [(first, min(lanes, columns - first)) for first in range(0, columns, lanes)]
    starts, offset = [addresses[2 * row] for row in range(rows)], orders[_OFFSET]
    for row in range(rows):
        f.prefetch(addresses[2 * row + 1] + offset)
    sums = [[f.variable(f.number(0, kind, count)) for _, count in vectors] for _ in range(rows)]
    panel, a_step, panel_step = f.variable(orders[_PANEL]), orders[_A_STEP], orders[_PANEL_STEP]
    with f.loop(orders[_SEGMENT_COUNT]) as segment:
        along, left = f.variable(Words(orders[_SEGMENTS])[segment]), f.variable(orders[_LENGTH])
        with f.repeat() as go_on_if:
            across = [f.load(panel.get() + first * kind.size, kind, count) for first, count in vectors]
            for start, totals in zip(starts, sums):
                factor = f.load(start + along.get(), kind)
                for vector, total in zip(across, totals):
                    total.set(factor.splat(vector.lanes).times_plus(vector, total.get()))
            along.set(f.opaque(along.get() + a_step))
            panel.set(panel.get() + panel_step)
            left.set(left.get() - 1)
            go_on_if(left.get().differs(0))
    masks = [None if width else first_lanes(orders[_WIDTH] - first, lanes) for first, _ in vectors]
    places = [
        (addresses[2 * row + 1] + offset + first * kind.size, total, mask)
        for row in range(rows)
        for (first, _), total, mask in zip(vectors, sums[row], masks)
    ]
    with f.when(orders[_ACCUMULATES].differs(0)):
        for address, total, mask in places:
            total.set(total.get() + f.load(address, kind, total.get().lanes, mask))
    for address, total, mask in places:
        f.store(address, total.get(), mask)


def tiles_for(target: Target, kind: Kind, columns: int | None) -> list[Routine | int]:
    """For each height a whole panel's tile, then the last panel's, and whether that must be packed."""
    whole = panel_width(target, kind)
    widths = (whole, None) if columns is None else (min(columns, whole), columns % whole or whole)
    return [
        *(routine(_tile, kind, rows, width) for width in widths for rows in _TILE_ROWS),
        int(columns is None),
    ]


def first_lanes(count: Value, lanes: int) -> Value:
    numbers = count.function.counting(lanes)
    return numbers < count.to(numbers.kind).splat(lanes)


def _pack_panel(f: Function, kind: Kind) -> None:
    """Copy some columns of B, so that each step of the depth is adjacent. Spare columns hold anything."""
    target, source, (depth, width, depth_stride, column_stride) = (
        *f.parameters[:2],
        Words(f.parameters[2]).first(4),
    )
    size, lanes = f.target.vector_bytes, f.target.vector_bytes // kind.size
    pitch = _vectors(f.target) * size
    with f.when(column_stride.equals(kind.size) & width.equals(panel_width(f.target, kind))):
        with f.loop(depth) as step:
            f.prefetch(source + (step + 16) * depth_stride)
            f.copy(target + step * pitch, source + step * depth_stride, pitch)
        f.leave()
    with f.loop(width, step=lanes) as column:
        into = target + column * kind.size
        with f.when(column_stride.equals(kind.size)):
            mask = first_lanes(width - column, lanes)
            with f.loop(depth) as step:
                row = source + step * depth_stride + column * kind.size
                f.store(into + step * pitch, f.load(row, kind, lanes, mask))
        with f.when(column_stride.differs(kind.size)):
            starts = [source + (column + lane).smaller(width - 1) * column_stride for lane in range(lanes)]
            whole = depth_stride.equals(kind.size).where(depth & -lanes, 0)
            with f.loop(whole, step=lanes) as step:
                block = transposed([f.load(start + step * kind.size, kind, lanes) for start in starts])
                for line, vector in enumerate(block):
                    f.store(into + (step + line) * pitch, vector)
            with f.loop(depth, whole) as step:
                f.store(
                    into + step * pitch, f.joined([f.load(s + step * depth_stride, kind) for s in starts])
                )


def _pack_one(f: Function, kind: Kind, target: Value, source: Value, *described: Value) -> None:
    words = Words(f.scratch(4 * WORD))
    for index, value in enumerate(described):
        words[index] = value
    f.call(routine(_pack_panel, kind), target, source, words.address)


def _pack_some(f: Function, kind: Kind) -> None:
    target, source, depth, columns, depth_stride, column_stride = Words(f.parameters[2]).first(6)
    width = panel_width(f.target, kind)
    with f.loop(f.parameters[1] * width, f.parameters[0] * width, width) as column:
        into, part = target + column * depth * kind.size, (columns - column).smaller(width)
        _pack_one(f, kind, into, source + column * column_stride, depth, part, depth_stride, column_stride)


def pack(f: Function, kind: Kind) -> None:
    """All of B as panels, for a matrix that many products share."""
    given, width = operands(f)[1], panel_width(f.target, kind)
    grain = f.number(1 << 15).divide_up(given[2].larger(1) * width)
    in_parallel(f, routine(_pack_some, kind), given[3].divide_up(width), grain, given.address)


def list_offsets(
    sizes: Words, first: Value, count: Value, table: Words, *tracks: tuple[Words, Value]
) -> None:
    """List where `count` items of three axes lie, from `first` on. A track is strides and a start."""
    f = first.function
    item, filled = f.variable(first), f.variable(0)
    with f.repeat() as go_on_if:
        inner, rest = item.get() % sizes[2], item.get() // sizes[2]
        run = (sizes[2] - inner).smaller(count - filled.get())
        for number, (strides, start) in enumerate(tracks):
            step = strides[2]
            base = start + rest // sizes[1] * strides[0] + rest % sizes[1] * strides[1] + inner * step
            with f.loop(run) as index:
                table[(filled.get() + index) * len(tracks) + number] = base + index * step
        item.set(item.get() + run)
        filled.set(filled.get() + run)
        go_on_if(filled.get() < count)


def _tiles(tiles: Words, orders: Words, addresses: Words, rows: Value) -> None:
    f = rows.function
    done = f.variable(0)
    with f.repeat() as go_on_if:
        left = rows - done.get()
        # Eight rows are faster as four and four than as six and two.
        choice = ((left >= 6) & left.differs(8)).where(0, (left >= 4).where(1, (left >= 2).where(2, 3)))
        f.call(tiles[choice], orders.address, addresses.beyond(done.get() * 2).address, 0)
        done.set(done.get() + (6 - choice * 2).larger(1))
        go_on_if(done.get() < rows)


def _count(sizes: Words) -> Value:
    return sizes[0] * sizes[1] * sizes[2]


def _choose_panel(given: Words, orders: Words, kind: Kind, place: list[Value], room: Value) -> None:
    """Point the orders at some depth of a panel: where it lies, or else at a copy in `room`."""
    b, column, step, rows = place
    f, depth_stride, column_stride = b.function, given[_B_DEPTH], given[_B_COLUMN]
    pitch, depth = panel_width(f.target, kind) * kind.size, orders[_SEGMENT_COUNT] * orders[_LENGTH]
    is_packed, source = depth_stride.equals(-1), b + step * depth_stride + column * column_stride
    packed = b + column * _count(given.beyond(_DEPTH)) * kind.size + step * pitch
    orders[_PANEL], orders[_PANEL_STEP] = (
        is_packed.where(packed, source),
        is_packed.where(pitch, depth_stride),
    )
    would_overrun = given[_TILES + 2 * len(_TILE_ROWS)].differs(0) & (orders[_WIDTH] * kind.size < pitch)
    is_near = (rows <= 12) | (abs(depth_stride) * depth <= _PANEL_BYTES * 2)
    with f.when(~is_packed & (column_stride.differs(kind.size) | would_overrun | ~is_near)):
        _pack_one(f, kind, room, source, depth, orders[_WIDTH], depth_stride, column_stride)
        orders[_PANEL], orders[_PANEL_STEP] = room, pitch


def _gather_rows(orders: Words, addresses: Words, kind: Kind, first: Value, rows: Value, room: Value) -> None:
    """Copy some depth of a transposed A, whose steps would all fall into a few sets of the cache."""
    f, pitch = room.function, (_BLOCK_ROWS + 16) * kind.size
    with f.loop(orders[_LENGTH]) as step:
        source = first + Words(orders[_SEGMENTS])[0] + step * orders[_A_STEP]
        f.copy(room + step * pitch, source, rows * kind.size)
    with f.loop(rows) as row:
        addresses[row * 2] = room + row * kind.size
    Words(orders[_SEGMENTS])[0], orders[_A_STEP] = 0, pitch


def _block(f: Function, kind: Kind) -> None:
    """One matrix of the batch, within bounds for its rows and columns."""
    given, bounds = Words(f.parameters[0]), Words(f.parameters[1])
    a, b, c, first_row, last_row, first_column, last_column = bounds.first(7)
    row_axes, depths, width = given.beyond(_ROWS), given.beyond(_DEPTH), panel_width(f.target, kind)
    most = min(_MOST_DEPTH, max(_PANEL_BYTES // (width * kind.size), 128))
    orders, segments = Words(f.scratch(9 * WORD)), Words(f.scratch(most * WORD))
    addresses, panel = Words(f.scratch(2 * _BLOCK_ROWS * WORD)), f.scratch(most * width * kind.size)
    # The depth is segments of its last axis. A step takes several whole ones, or a part of one.
    length, count = depths[2], depths[0] * depths[1]
    part = length.divide_up(length.divide_up(most))
    group = part.equals(length).where(count.divide_up(count.divide_up(f.number(most) // part)), 1)
    orders[_SEGMENTS], copies = segments.address, f.variable(0)
    is_transposed = (count * row_axes[0] * row_axes[1]).equals(1) & row_axes[5].equals(kind.size)
    with f.when(
        is_transposed & (depths[5] % 1024).equals(0) & (part > 64) & (last_column - first_column >= 128)
    ):
        copies.set(f.call(c_function("malloc"), most * (_BLOCK_ROWS + 16) * kind.size))
    with f.loop(last_row, first_row, _BLOCK_ROWS) as row:
        rows = (last_row - row).smaller(_BLOCK_ROWS)
        list_offsets(row_axes, row, rows, addresses, (row_axes.beyond(3), a), (row_axes.beyond(6), c))
        with f.loop(count, step=group) as segment, f.loop(length, step=part) as along:
            orders[_SEGMENT_COUNT] = (count - segment).smaller(group)
            orders[_LENGTH], orders[_A_STEP] = (length - along).smaller(part), depths[5]
            with f.loop(orders[_SEGMENT_COUNT]) as index:
                outer, inner = (segment + index) // depths[1], (segment + index) % depths[1]
                segments[index] = outer * depths[3] + inner * depths[4] + along * depths[5]
            with f.when(copies.get().differs(0)):
                _gather_rows(orders, addresses, kind, a + row * kind.size, rows, copies.get())
            step = segment * length + along
            orders[_ACCUMULATES] = given[_ADDS] | step
            with f.loop(last_column, first_column, width) as column:
                orders[_OFFSET], orders[_WIDTH] = column * kind.size, (last_column - column).smaller(width)
                _choose_panel(given, orders, kind, [b, column, step, rows], panel)
                tiles = given.beyond((orders[_WIDTH] < width).where(_TILES + len(_TILE_ROWS), _TILES))
                _tiles(tiles, orders, addresses, rows)
    f.call(c_function("free"), copies.get())


def multiply_here(
    kind: Kind,
    tiles: Words,
    sizes: tuple[Value, Value, Value],
    a: tuple[Value, Number, Number],
    panels: Value,
    c: Value,
    adds: Number,
) -> None:
    """In this thread, to a dense C. `sizes` are rows, depth and columns; `a` is an address and strides."""
    f, (rows, depth, columns) = c.function, sizes
    given, bounds = Words(f.scratch((_TILES + TILE_WORDS) * WORD)), Words(f.scratch(7 * WORD))
    filled: list[tuple[Words, tuple[Number, ...]]] = [
        (given.beyond(_COLUMNS), (columns, adds, -1, 0)),
        (given.beyond(_ROWS), (1, 1, rows, 0, 0, a[1], 0, 0, columns * kind.size)),
        (given.beyond(_DEPTH), (1, 1, depth, 0, 0, a[2])),
        (bounds, (a[0], panels, c, 0, rows, 0, columns)),
    ]
    for words, values in filled:
        for index, value in enumerate(values):
            words[index] = value
    f.copy(given.beyond(_TILES).address, tiles.address, TILE_WORDS * WORD)
    f.call(routine(_block, kind), given.address, bounds.address)


def _share(f: Function, kind: Kind) -> None:
    begin, end, given = f.parameters[0], f.parameters[1], Words(f.parameters[2])
    batch, bounds = given.beyond(_BATCH), Words(f.scratch(7 * WORD))
    extents = {
        _BY_ROWS: (_count(given.beyond(_ROWS)), 2),
        _BY_COLUMNS: (given[_COLUMNS], panel_width(f.target, kind)),
    }
    for place, (way, (size, unit)) in zip((3, 5), extents.items()):
        is_cut = given[_SPLIT].equals(way)
        bounds[place], bounds[place + 1] = (
            is_cut.where(begin * unit, 0),
            is_cut.where((end * unit).smaller(size), size),
        )
    is_cut = given[_SPLIT].equals(_BY_BATCH)
    with f.loop(is_cut.where(end, batch[0] * batch[1]), is_cut.where(begin, 0)) as matrix:
        outer, inner = matrix // batch[1], matrix % batch[1]
        for operand in (_A, _B, _C):
            bounds[operand] = given[operand] + outer * batch[2 + 2 * operand] + inner * batch[3 + 2 * operand]
        f.call(routine(_block, kind), given.address, bounds.address)


def multiply(f: Function, kind: Kind) -> None:
    """Without any depth, it leaves the result as it is."""
    given = operands(f)[1]
    matrices, rows, columns = given[_BATCH] * given[_BATCH + 1], _count(given.beyond(_ROWS)), given[_COLUMNS]
    f.leave_if((matrices * rows * columns * _count(given.beyond(_DEPTH))).equals(0))
    width = panel_width(f.target, kind)
    panels = columns.divide_up(width)
    # Threads that share the columns each keep their part of the weights in their own cache.
    by_rows = (rows > columns * 2) | ((panels < 8) & (columns % (2 * width)).differs(0) & (rows >= 12))
    given[_SPLIT] = (matrices >= 4).where(_BY_BATCH, by_rows.where(_BY_ROWS, _BY_COLUMNS))
    units = (matrices >= 4).where(matrices, by_rows.where(rows.divide_up(2), panels))
    work = matrices * rows.larger(4) * columns.larger(8) * _count(given.beyond(_DEPTH))
    in_parallel(f, routine(_share, kind), units, (units * _GRAIN).divide_up(work.larger(1)), given.address)
