"""Regular expressions, run by RE2 as in TensorFlow: its syntax is not Python's, and it takes linear time."""

from __future__ import annotations

import functools
import re
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import Tensor, TensorLike, apply_op
from evergraph.ops.core import PURE, UNDEFINED, define_op, same_shape
from evergraph.ops.strings.mapping import each, shown

_ESCAPE = re.compile(rb"\\(.?)", re.DOTALL)


@functools.lru_cache(maxsize=256)
def compiled(pattern: bytes) -> Any:
    """The RE2 matcher for a pattern."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise errors.InvalidArgumentError.of(f"Invalid pattern: {shown(pattern)}, error: {error}") from None


@define_op("RegexFullMatch", shape=same_shape, gradient=UNDEFINED, effects=PURE)
def _full_match_kernel(strings: np.ndarray, pattern: bytes) -> np.ndarray:
    fullmatch = compiled(pattern).fullmatch
    return each(lambda text: fullmatch(text) is not None, strings, bool)


@define_op("StaticRegexFullMatch", shape=same_shape, gradient=UNDEFINED, effects=PURE)
def _static_full_match_kernel(strings: np.ndarray, *, pattern: str) -> np.ndarray:
    return _full_match_kernel(strings, pattern.encode())


def regex_full_match(input: TensorLike, pattern: TensorLike, name: str | None = None) -> Tensor:
    """Whether the whole of each string matches."""
    if isinstance(pattern, (str, bytes)):
        return apply_op("StaticRegexFullMatch", [input], name, pattern=pattern)
    return apply_op("RegexFullMatch", [input, pattern], name)


def _template(rewrite: bytes) -> list[bytes | int]:
    """Literal text and group numbers. As in RE2, it ends at an escape that is neither."""
    parts: list[bytes | int] = []
    for index, piece in enumerate(_ESCAPE.split(rewrite)):
        if index % 2 and piece != b"\\" and not piece.isdigit():
            break
        parts.append(int(piece) if index % 2 and piece.isdigit() else piece)
    return parts


@define_op("RegexReplace", shape=same_shape, gradient=None, effects=PURE)
def _replace_kernel(
    strings: np.ndarray, pattern: bytes, rewrite: bytes, *, replace_global: bool
) -> np.ndarray:
    matcher, template = compiled(pattern), _template(rewrite)
    template = [part for part in template if isinstance(part, bytes) or part <= matcher.groups]

    def replace(text: bytes) -> bytes:
        pieces, done = list[bytes](), 0
        for match in matcher.finditer(text):
            start, end = match.span()
            # RE2 takes no empty match right after another match, or inside a character.
            if start == end and ((pieces and end == done) or b"\x80" <= text[end : end + 1] < b"\xc0"):
                continue
            pieces.append(text[done:start])
            pieces += [(match[part] or b"") if isinstance(part, int) else part for part in template]
            done = end
            if not replace_global:
                break
        return b"".join([*pieces, text[done:]])

    return each(replace, strings)


@define_op("StaticRegexReplace", shape=same_shape, gradient=UNDEFINED, effects=PURE)
def _static_replace_kernel(
    strings: np.ndarray, *, pattern: str, rewrite: str, replace_global: bool
) -> np.ndarray:
    return _replace_kernel(strings, pattern.encode(), rewrite.encode(), replace_global=replace_global)


def regex_replace(
    input: TensorLike,
    pattern: TensorLike,
    rewrite: TensorLike,
    replace_global: bool = True,
    name: str | None = None,
) -> Tensor:
    r"""Replace every match, or only the first. In `rewrite`, \1 to \9 are groups and \0 is the match."""
    if isinstance(pattern, (str, bytes)) and isinstance(rewrite, (str, bytes)):
        attrs = {"pattern": pattern, "rewrite": rewrite, "replace_global": replace_global}
        return apply_op("StaticRegexReplace", [input], name, **attrs)
    return apply_op("RegexReplace", [input, pattern, rewrite], name, replace_global=replace_global)
