"""`inspect`, looking through the decorators of `tf_decorator` and through evergraph's own."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple, TypeVar

from evergraph.platform.tf_decorator import unwrap

T = TypeVar("T")


class ArgSpec(NamedTuple):
    args: list[str]
    varargs: str | None
    keywords: str | None
    defaults: tuple[Any, ...] | None


def _is_ours(function: Any) -> bool:
    return getattr(function, "__globals__", {}).get("__name__", "").startswith("evergraph.")


def _target(value: Any) -> Any:
    value = unwrap(value)[1]
    return _target(value.__wrapped__) if _is_ours(value) and hasattr(value, "__wrapped__") else value


def _of_target(question: Callable[[Any], T]) -> Callable[[Any], T]:
    def ask(object: Any) -> T:
        return question(_target(object))

    ask.__name__ = ask.__qualname__ = question.__name__
    return ask


getsource, getsourcefile = _of_target(inspect.getsource), _of_target(inspect.getsourcefile)
getfile, getsourcelines = _of_target(inspect.getfile), _of_target(inspect.getsourcelines)
isbuiltin, isclass = _of_target(inspect.isbuiltin), _of_target(inspect.isclass)
isfunction, isframe = _of_target(inspect.isfunction), _of_target(inspect.isframe)
isgenerator, isgeneratorfunction = _of_target(inspect.isgenerator), _of_target(inspect.isgeneratorfunction)
ismethod, ismodule = _of_target(inspect.ismethod), _of_target(inspect.ismodule)
isroutine = _of_target(inspect.isroutine)


def getfullargspec(obj: Any) -> inspect.FullArgSpec:
    """The outermost decorator's own spec if one has any, or else that of the target."""
    for record in unwrap(obj)[0]:
        if (spec := record.decorator_argspec) is not None:
            return (
                spec
                if isinstance(spec, inspect.FullArgSpec)
                else inspect.FullArgSpec._make([*spec, [], None, {}])
            )
    target = _target(obj)
    spec = inspect.getfullargspec(target)
    # Libraries compare the specs of TensorFlow's functions, which have no annotations, with their own.
    is_ours = _is_ours(target.__init__ if inspect.isclass(target) else target)
    return spec._replace(annotations={}) if is_ours else spec


def getargspec(obj: Any) -> ArgSpec:
    """As Python 2 gave it. The keywords of a partial function count as defaults."""
    if not isinstance(obj, functools.partial):
        full = getfullargspec(obj)
        return ArgSpec(full.args, full.varargs, full.varkw, full.defaults)
    spec = getargspec(obj.func)
    names = spec.args[len(obj.args) :]
    defaults = dict(zip(reversed(spec.args), reversed(spec.defaults or ()))) | obj.keywords
    optional = [name for name in names if name in defaults]
    if optional != names[len(names) - len(optional) :]:
        raise ValueError(f"An ArgSpec cannot describe {obj}: an argument without a default follows one with.")
    return spec._replace(args=names, defaults=tuple(defaults[name] for name in optional) or None)


def getcallargs(*func_and_positional: Any, **named: Any) -> dict[str, Any]:
    """The value that each named parameter would get in a call. Missing arguments are no error."""
    function, *positional = func_and_positional
    spec = getfullargspec(function)
    if inspect.ismethod(function):
        positional.insert(0, function.__self__)
    defaults = dict(zip(reversed(spec.args), reversed(spec.defaults or ())))
    return defaults | dict(zip((name for name in spec.args if name not in named), positional)) | named


def currentframe() -> FrameType:
    return sys._getframe(1)


def stack(context: int = 1) -> list[inspect.FrameInfo]:
    return inspect.getouterframes(sys._getframe(1), context)
