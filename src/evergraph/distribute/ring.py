"""Collectives over a ring, in which each worker sends to the next and receives from the one before."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from evergraph.distribute.links import Link, Patience, transfer

Merge = Callable[..., torch.Tensor]


def _memory(tensor: torch.Tensor | None) -> memoryview:
    if tensor is None or not tensor.numel():
        return memoryview(b"")
    return tensor.view(-1).view(torch.uint8).numpy().data


@dataclass
class Ring:
    """Its methods change contiguous host tensors in place."""

    rank: int
    size: int
    following: Link
    preceding: Link
    patience: Patience

    def close(self) -> None:
        self.following.close()
        self.preceding.close()

    def _pass(self, outgoing: torch.Tensor | None, incoming: torch.Tensor | None) -> None:
        transfer(self.following, _memory(outgoing), self.preceding, _memory(incoming), self.patience)

    def all_gather(self, parts: Sequence[torch.Tensor]) -> None:
        """Each worker has filled the part of its own rank, and gets the others."""
        for hop in range(self.size - 1):
            self._pass(parts[self.rank - hop], parts[self.rank - hop - 1])

    def all_reduce(self, tensor: torch.Tensor, merge: Merge) -> None:
        """One worker finishes each part and hands it round, so all get the same bits."""
        if self.size == 2:  # The same bytes travel in one hop.
            self._pass(tensor, other := torch.empty_like(tensor))
            merge(*((other, tensor) if self.rank else (tensor, other)), out=tensor)
            return
        parts = tensor.view(-1).tensor_split(self.size)
        spare = torch.empty_like(parts[0])
        for hop in range(1, self.size):
            own = parts[(self.rank - hop - 1) % self.size]
            self._pass(parts[self.rank - hop], spare[: len(own)])
            merge(own, spare[: len(own)], out=own)
        self.all_gather(parts)

    def broadcast(self, tensor: torch.Tensor, root: int) -> None:
        if self.rank != root:
            self._pass(None, tensor)
        if (self.rank + 1) % self.size != root:
            self._pass(tensor, None)
