"""A signature as text that is the same on every Python, for comparing with 1.15.5's."""

import enum
import inspect


def _default(value):
    if isinstance(value, enum.Enum):
        return value.name
    if inspect.isclass(value) or inspect.isfunction(value):
        return "<callable>"
    text = repr(list(value) if isinstance(value, tuple) else value)
    return "<object>" if " at 0x" in text else text.replace(" ", "")


def parameters(function):
    """Such as `(x axis=None **)`. The names of the starred parameters mean nothing to a caller."""
    if isinstance(function, enum.EnumMeta):
        return f"({' '.join(function.__members__)})"
    try:
        found = inspect.signature(function).parameters.values()
    except ValueError:
        return "-"
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    words = [
        stars.get(each.kind, each.name) + ("" if each.default is each.empty else "=" + _default(each.default))
        for each in found
    ]
    return f"({' '.join(words)})"
