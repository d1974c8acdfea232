"""Recurrent layers that run over a whole sequence, forwards and backwards.

Only the product with the state and a few elementwise kernels are left for each turn. The input's projection,
the gates' slopes and the weights' gradients are each computed for many turns at once.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from evergraph.ops.core import require

Tensors = Sequence[Tensor]
Pairs = list[tuple[Tensor, Tensor]]

# Turns are taken about this many rows at a time, so that a run without gradients keeps few gates.
_ROWS = 4096
_sigmoid_slope = torch.ops.aten.sigmoid_backward.grad_input
_tanh_slope = torch.ops.aten.tanh_backward.grad_input


class _Projection:
    """`concat([x, h], 1) @ weights + bias`, with the part for x apart from the part for h."""

    def __init__(self, weights: Tensor, bias: Tensor, units: int) -> None:
        self.of_input, self.of_state = weights[:-units], weights[-units:]
        self.bias = bias

    def start(self, x: Tensor) -> Tensor:
        """All but the state's part, for several turns."""
        return torch.addmm(self.bias, x.flatten(0, 1), self.of_input).view(*x.shape[:2], len(self.bias))


class _ProjectionGradient:
    def __init__(self, projection: _Projection) -> None:
        self.to_input = projection.of_input.t()
        sizes = len(projection.of_input), len(projection.of_state)
        self.weights = projection.bias.new_zeros(sum(sizes), len(projection.bias))
        self.bias = torch.zeros_like(projection.bias)
        self._parts = self.weights.split(sizes)

    def add(self, grad: Tensor, x: Tensor, h: Tensor) -> None:
        """Take in the gradient of several turns' results."""
        grad = grad.flatten(0, 1)
        for part, operand in zip(self._parts, (x, h)):
            part.addmm_(operand.flatten(0, 1).t(), grad)
        self.bias += grad.sum(0)


class Layer:
    """One run of a cell over `x`, whose axes are turns, batch and features.

    A row that has reached its length goes on like the others, and its state is picked from the history.
    """

    def __init__(
        self,
        x: Tensor,
        states: Tensors,
        parameters: Tensors,
        lengths: Tensor | None,
        for_gradients: bool,
    ) -> None:
        turns, (batch, units) = len(x), states[0].shape
        message = "ConcatOp : Dimensions of inputs should match: shape[0] = {} vs. shape[1] = {}"
        require(not turns or x.shape[1] == batch, message, list(x.shape[1:]), [batch, units])
        self._x, self._first_shapes = x, [state.shape for state in states]
        self._projections = [_Projection(*pair, units) for pair in zip(parameters[::2], parameters[1::2])]
        self._ends: Any = turns
        if lengths is not None:
            message = "Number of batches of 'then' must match size of 'cond', but saw: {} vs. {}"
            require(lengths.shape == (batch,), message, batch, list(lengths.shape))
            self._ends = lengths.clamp(0, turns).long(), torch.arange(batch, device=x.device)
        # Each state before the first turn and after every turn. The first of them is the output.
        self._histories = [x.new_empty(turns + 1, batch, units) for _ in states]
        for history, state in zip(self._histories, states):
            history[0] = state
        step = max(1, _ROWS // max(1, batch))
        self._kept = []
        for start in range(0, turns, step):
            span = slice(start, start + step), slice(start, start + step + 1)
            kept = self._forward(x[span[0]], *(history[span[1]] for history in self._histories))
            if for_gradients:
                self._kept.append((*span, kept))

    def outputs(self) -> Tensor:
        return self._histories[0][1:]

    def last(self, state: int) -> Tensor:
        return self._histories[state][self._ends]

    def gradients(
        self, output_grad: Tensor | None, last_grads: Sequence[Tensor | None], of_input: bool
    ) -> list[Tensor | None]:
        """The gradients of the input, of the first states and of the parameters."""
        grads = [torch.zeros_like(history) for history in self._histories]
        for grad, last in zip(grads, last_grads):
            if last is not None:
                grad[self._ends] = last
        if output_grad is not None and len(output_grad):
            grads[0][1:] += output_grad
        x_grad = self._x.new_empty(self._x.shape) if of_input else None
        totals = [_ProjectionGradient(projection) for projection in self._projections]
        to_state = [projection.of_state.t().contiguous() for projection in self._projections]
        for turns, states, kept in reversed(self._kept):
            histories = [history[states] for history in self._histories]
            parts = self._backward(to_state, kept, histories, [grad[states] for grad in grads])
            for total, (grad, h) in zip(totals, parts):
                total.add(grad, self._x[turns], h)
                if x_grad is not None:
                    rows = x_grad[turns].flatten(0, 1)
                    rows.addmm_(grad.flatten(0, 1), total.to_input, beta=total is not totals[0])
        firsts = [grad[0].sum_to_size(shape) for grad, shape in zip(grads, self._first_shapes)]
        return [x_grad, *firsts, *(grad for total in totals for grad in (total.weights, total.bias))]

    def _forward(self, x: Tensor, *histories: Tensor) -> Tensors:
        """Fill the histories from their first entries, and return what `_backward` needs."""
        raise NotImplementedError

    def _backward(self, to_state: Tensors, kept: Tensors, histories: Tensors, grads: Tensors) -> Pairs:
        """Add each entry of `grads` on to the one before. Return each projection's gradient and its h."""
        raise NotImplementedError


class TanhLayer(Layer):
    def _forward(self, x: Tensor, *histories: Tensor) -> Tensors:
        (projection,), h = self._projections, histories[0].unbind()
        for turn, started in enumerate(projection.start(x).unbind()):
            torch.tanh(started.addmm_(h[turn], projection.of_state), out=h[turn + 1])
        return ()

    def _backward(self, to_state: Tensors, kept: Tensors, histories: Tensors, grads: Tensors) -> Pairs:
        slopes, dh = 1 - histories[0][1:].square(), grads[0].unbind()
        for turn, slope in reversed(list(enumerate(slopes.unbind()))):
            dh[turn].addmm_(slope.mul_(dh[turn + 1]), to_state[0])
        return [(slopes, histories[0][:-1])]


class GRULayer(Layer):
    """The reset gate comes before the update gate, and acts before the candidate's product."""

    def _forward(self, x: Tensor, *histories: Tensor) -> Tensors:
        (for_gates, for_candidate), h = self._projections, histories[0].unbind()
        gates, candidates = for_gates.start(x), for_candidate.start(x)
        reset_states = torch.empty_like(candidates)
        by_turn = (each.unbind() for each in (gates, *gates.chunk(2, 2), candidates, reset_states))
        for turn, (both, reset, update, candidate, reset_state) in enumerate(zip(*by_turn)):
            both.addmm_(h[turn], for_gates.of_state).sigmoid_()
            candidate.addmm_(torch.mul(reset, h[turn], out=reset_state), for_candidate.of_state).tanh_()
            torch.lerp(candidate, h[turn], update, out=h[turn + 1])
        return gates, candidates, reset_states

    def _backward(self, to_state: Tensors, kept: Tensors, histories: Tensors, grads: Tensors) -> Pairs:
        (gates, candidates, reset_states), before, dh = kept, histories[0][:-1], grads[0].unbind()
        slopes, candidate_slopes = torch.empty_like(gates), torch.empty_like(candidates)
        (resets, updates), (reset_slopes, update_slopes) = gates.chunk(2, 2), slopes.chunk(2, 2)
        _sigmoid_slope(before, resets, grad_input=reset_slopes)
        _sigmoid_slope(before - candidates, updates, grad_input=update_slopes)
        _tanh_slope(1 - updates, candidates, grad_input=candidate_slopes)
        wholes = resets, updates, slopes, reset_slopes, update_slopes, candidate_slopes
        by_turn = list(enumerate(zip(*(each.unbind() for each in wholes))))
        for turn, (reset, update, both, of_reset, of_update, of_candidate) in reversed(by_turn):
            later = dh[turn + 1]
            through_reset = torch.mm(of_candidate.mul_(later), to_state[1])
            of_reset.mul_(through_reset)
            of_update.mul_(later)
            dh[turn].addcmul_(later, update).addcmul_(through_reset, reset).addmm_(both, to_state[0])
        return [(slopes, before), (candidate_slopes, reset_states)]


class LSTMLayer(Layer):
    """`order` has the places of the input gate, the candidate and the forget gate. The output's is last."""

    def __init__(self, *arguments: Any, order: Sequence[int], forget_bias: float) -> None:
        x, states, (weights, bias), *rest = arguments
        self._order = [*order, 3]
        bias = bias.clone()
        self._gates(bias)[2].add_(forget_bias)
        super().__init__(x, states, (weights, bias), *rest)

    def _gates(self, joined: Tensor) -> list[Tensor]:
        parts = joined.chunk(4, -1)
        return [parts[place] for place in self._order]

    def _forward(self, x: Tensor, *histories: Tensor) -> Tensors:
        (projection,), (h, c) = self._projections, (history.unbind() for history in histories)
        gates = projection.start(x)
        candidates, squashed = torch.empty_like(histories[0][1:]), torch.empty_like(histories[0][1:])
        by_turn = (each.unbind() for each in (gates, *self._gates(gates), candidates, squashed))
        for turn, (joined, i, j, f, o, candidate, squash) in enumerate(zip(*by_turn)):
            joined.addmm_(h[turn], projection.of_state)
            # tanh is several times as fast on a dense copy.
            candidate.copy_(j).tanh_()
            joined.sigmoid_()
            memory = torch.mul(f, c[turn], out=c[turn + 1]).addcmul_(i, candidate)
            torch.mul(o, torch.tanh(memory, out=squash), out=h[turn + 1])
        return gates, candidates, squashed

    def _backward(self, to_state: Tensors, kept: Tensors, histories: Tensors, grads: Tensors) -> Pairs:
        gates, candidates, squashed = kept
        slopes, to_memory = torch.empty_like(gates), torch.empty_like(squashed)
        (i, _, f, o), (di, dj, df, do) = self._gates(gates), self._gates(slopes)
        _sigmoid_slope(candidates, i, grad_input=di)
        _tanh_slope(i, candidates, grad_input=dj)
        _sigmoid_slope(histories[1][:-1], f, grad_input=df)
        _sigmoid_slope(squashed, o, grad_input=do)
        _tanh_slope(o, squashed, grad_input=to_memory)
        dh, dc = grads[0].unbind(), grads[1].unbind()
        wholes = slopes, slopes.unflatten(2, (4, -1))[:, :, :3].transpose(1, 2), do, to_memory, f
        by_turn = list(enumerate(zip(*(each.unbind() for each in wholes))))
        for turn, (joined, of_memory_gates, of_output_gate, slope, forget) in reversed(by_turn):
            memory = dc[turn + 1].addcmul_(dh[turn + 1], slope)
            of_memory_gates.mul_(memory)
            of_output_gate.mul_(dh[turn + 1])
            dc[turn].addcmul_(memory, forget)
            dh[turn].addmm_(joined, to_state[0])
        return [(slopes, histories[0][:-1])]
