"""One layer applied several times, in numbered scopes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph.graph import TensorLike, convert_to_tensor
from evergraph.variables import variable_scope


def _chain(inputs: Any, layer: Any, calls: Sequence[Any], kind: str, scope: Any = None, **kwargs: Any) -> Any:
    with variable_scope(scope, kind, [inputs]):
        outputs = convert_to_tensor(inputs)
        if scope is None:
            scope = getattr(getattr(layer, "func", layer), "__name__", kind.lower())
        for number, args in enumerate(calls, 1):
            outputs = layer(outputs, *args, scope=f"{scope}_{number}", **kwargs)
        return outputs


def repeat(inputs: TensorLike, repetitions: int, layer: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Apply `layer` again and again with the same arguments, and new variables each time."""
    return _chain(inputs, layer, [args] * repetitions, "Repeat", **kwargs)


def stack(inputs: TensorLike, layer: Callable[..., Any], stack_args: Sequence[Any], **kwargs: Any) -> Any:
    """Apply `layer` once for each item of `stack_args`, which is one argument or a list of them."""
    if not isinstance(stack_args, list | tuple):
        raise ValueError(f"stack_args need to be a list or tuple, not {stack_args!r}")
    calls = [args if isinstance(args, list | tuple) else [args] for args in stack_args]
    return _chain(inputs, layer, calls, "Stack", **kwargs)
