"""Finding an op's gradient among the built-in ones and those that programs register."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from evergraph.graph import Operation, nest
from evergraph.graph.signatures import signature_of
from evergraph.ops.core.definition import DEFINITIONS, UNDEFINED, OpDefinition


class GradientRule(NamedTuple):
    function: Callable[..., Any]
    keeps_slices: bool


_registered: dict[str, GradientRule | None] = {}


def _built_in(name: str) -> OpDefinition | None:
    """A program may name the rule of an op that it has not built."""
    if name not in DEFINITIONS and signature_of(name):
        import evergraph.all_ops  # noqa: F401
    return DEFINITIONS.get(name)


def _register(name: str, rule: GradientRule | None) -> None:
    if not isinstance(name, str):
        raise TypeError("op_type must be a string")
    if name in _registered or ((definition := _built_in(name)) and definition.gradient is not UNDEFINED):
        raise KeyError(f"Registering two gradient with name '{name}'! Give each one a name of its own.")
    _registered[name] = rule


class RegisterGradient:
    """Decorates `function(op, *grads)` to be the gradient of an op type, or of a name for override maps."""

    def __init__(self, op_type: str) -> None:
        self._op_type = op_type

    def __call__(self, f: Callable[..., Any]) -> Callable[..., Any]:
        _register(self._op_type, GradientRule(f, keeps_slices=True))
        return f


def NoGradient(op_type: str) -> None:
    """Declare that no gradient flows through ops of this type."""
    _register(op_type, None)


def has_custom_gradient(op: Operation) -> bool:
    """Whether the rule for `op` is a program's own."""
    return op.own_gradient is not None or op.gradient_type != op.type or op.type in _registered


def rule_named(name: str) -> GradientRule | None:
    """None where no gradient flows. Raises LookupError where none is defined."""
    if name in _registered:
        return _registered[name]
    definition = _built_in(name)
    if definition is None or definition.gradient is UNDEFINED:
        raise LookupError(f"gradient registry has no entry for: {name}")
    return None if definition.gradient is None else GradientRule(definition.gradient, definition.keeps_slices)


def gradient_rule(op: Operation) -> GradientRule | None:
    """The rule for `op`, or None where no gradient flows. Raises LookupError where none is defined."""
    if op.own_gradient is not None:
        return GradientRule(op.own_gradient, keeps_slices=True)
    try:
        return rule_named(op.gradient_type)
    except LookupError:
        problem = f"No gradient defined for operation '{op.name}' (op type: {op.gradient_type})"
        raise LookupError(f"{problem}, made at {op.origin}") from None


def get_gradient_function(op: Operation) -> Callable[..., Any] | None:
    """The rule as TensorFlow has it: with one input, it returns that gradient and no list."""
    rule = gradient_rule(op) if op.inputs else None
    if rule is None:
        return None
    return _as_in_tensorflow(rule.function)


def _as_in_tensorflow(function: Callable[..., Any]) -> Callable[..., Any]:
    if function in (rule.function for rule in _registered.values() if rule):
        return function

    def gradient(op: Operation, *grads: object) -> Any:
        result = function(op, *grads)
        return result if len(op.inputs) > 1 else nest.flatten(result)[0]

    return gradient


class _GradientRegistry(Mapping[str, dict[str, Any]]):
    """`ops._gradient_registry`. Guided backpropagation looks into it, to register its rule only once."""

    @property
    def _registry(self) -> _GradientRegistry:
        return self

    def __getitem__(self, name: str) -> dict[str, Any]:
        try:
            return {"type": self.lookup(name)}
        except LookupError:
            raise KeyError(name) from None

    def __iter__(self) -> Iterator[str]:
        return iter(
            [*_registered, *(name for name in DEFINITIONS if DEFINITIONS[name].gradient is not UNDEFINED)]
        )

    def __len__(self) -> int:
        return len(self.list())

    def lookup(self, name: str) -> Callable[..., Any] | None:
        return (rule := rule_named(name)) and _as_in_tensorflow(rule.function)

    def list(self) -> Sequence[str]:
        return [*iter(self)]

    def register(self, candidate: Callable[..., Any] | None, name: str | None = None) -> None:
        _register(name or getattr(candidate, "__name__", ""), candidate and GradientRule(candidate, True))


GRADIENT_REGISTRY = _GradientRegistry()
