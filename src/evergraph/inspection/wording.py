"""How the commands write shapes, amounts and other people's text."""

from __future__ import annotations

from collections.abc import Sequence

from rich.filesize import decimal

from evergraph.graph.shapes import Dims

byte_text = decimal


def shape_text(shape: Dims) -> str:
    return (
        "[...]" if shape is None else f"[{', '.join('?' if size is None else str(size) for size in shape)}]"
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def table(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> list[str]:
    """Lines with aligned columns. Those in `right` hold numbers."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return [
        "  ".join(
            cell.rjust(width) if index in right else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths))
        ).rstrip()
        for row in rows
    ]
