"""Replacing rows by number, where a number may come more than once."""

from __future__ import annotations

import torch

# PyTorch shares a copy of more elements among threads, which would race for a repeated row.
_MOST_IN_ORDER = (1 << 15) - 1


def replace_rows(table: torch.Tensor, numbers: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    """`table.index_copy_`. On a CPU the last row for each number stays, as in TensorFlow."""
    if not table.is_cpu or rows.numel() <= _MOST_IN_ORDER:
        return table.index_copy_(0, numbers, rows)
    count = max(_MOST_IN_ORDER * len(rows) // rows.numel(), 1)
    for some_numbers, some_rows in zip(numbers.split(count), rows.split(count), strict=True):
        table.index_copy_(0, some_numbers, some_rows)
    return table
