"""Counting the elements of a model's variables and tensors."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from evergraph.graph import Graph


def tensor_description(var: Any) -> str:
    """The dtype and shape, such as `(float32 3x?)`."""
    return f"({var.dtype.name} {'x'.join(map(str, var.shape.dims or ()))})"


def _heading(text: str) -> str:
    return f"---------\n{text}\n---------"


def analyze_vars(variables: Iterable[Any], print_info: bool = False) -> tuple[int, int]:
    """The number of elements and of bytes in `variables`."""
    lines, elements, size = [_heading("Variables: name (type shape) [size]")], 0, 0
    for var in variables:
        count = var.shape.num_elements() or 0
        elements, size = elements + count, size + count * var.dtype.size
        lines.append(f"{var.name} {tensor_description(var)} [{count}, bytes: {count * var.dtype.size}]")
    if print_info:
        print(*lines, f"Total size of variables: {elements}", f"Total bytes of variables: {size}", sep="\n")
    return elements, size


def analyze_ops(graph: Graph, print_info: bool = False) -> int:
    """The number of elements in all tensors whose shapes are known."""
    lines, total = [_heading("Operations: name -> (type shapes) [size]")], 0
    for op in graph.get_operations():
        count = sum(output.shape.num_elements() or 0 for output in op.outputs)
        total += count
        lines.append(f"{op.name} \t-> {', '.join(map(tensor_description, op.outputs))} [{count}]")
    if print_info:
        print(*lines, sep="\n")
    return total
