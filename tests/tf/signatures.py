"""Comparing a definition's parameters with those that `tools/record_internals.py` recorded."""

import inspect
from inspect import Parameter


def _parameters(value):
    if not inspect.isclass(value):
        return list(inspect.signature(value).parameters.values())
    return _parameters(value.__init__)[1:] if inspect.isfunction(value.__init__) else None


def difference(value, recorded):
    """Why a call that is right for the recorded parameters could mean something else here, or None."""
    if not callable(value):
        return "is not callable"
    if recorded == "..." or (ours := _parameters(value)) is None:
        return None
    theirs = [each for each in recorded.split(",") if each and not each.startswith("*")]
    kinds = {each.kind for each in ours}
    ordered = [each for each in ours if each.kind is Parameter.POSITIONAL_OR_KEYWORD]
    for wanted, own in zip(theirs, ordered):
        if own.name != wanted.rstrip("="):
            return f"takes {own.name} in place of {wanted.rstrip('=')}"
        if wanted.endswith("=") and own.default is own.empty:
            return f"needs {own.name}"
    if len(ordered) < len(theirs) and not {Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD} <= kinds:
        return f"lacks {theirs[len(ordered)].rstrip('=')}"
    extra = [each.name for each in ordered[len(theirs) :] if each.default is each.empty]
    return f"also needs {extra[0]}" if extra and "*" not in recorded else None
