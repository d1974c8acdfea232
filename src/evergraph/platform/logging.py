"""`tf.logging`: functions over the standard logger named "tensorflow"."""

from __future__ import annotations

import functools
import itertools
import logging
import sys
from collections.abc import Callable
from logging import DEBUG, ERROR, FATAL, INFO, WARN
from typing import Any

# As in 1.15.5, `log_every_n` and `log_first_n` share one count, whichever line calls them.
_counted_calls = itertools.count()


@functools.cache
def get_logger() -> logging.Logger:
    """The logger. It gets a handler of its own unless the program has configured logging by now."""
    logger = logging.getLogger("tensorflow")
    if not logging.root.handlers:
        is_interactive = hasattr(sys, "ps1") or sys.flags.interactive
        if is_interactive:
            logger.setLevel(INFO)
        handler = logging.StreamHandler(sys.stdout if is_interactive else sys.stderr)
        handler.setFormatter(logging.Formatter(logging.BASIC_FORMAT))
        logger.addHandler(handler)
    return logger


def _emit(level: int, msg: object, args: tuple[Any, ...], **kwargs: Any) -> None:
    # The record names the line that called the public function, two frames up.
    kwargs["stacklevel"] = kwargs.get("stacklevel", 1) + 2
    get_logger().log(level, msg, *args, **kwargs)


def _at_level(level: int) -> Callable[..., None]:
    def log_at_level(msg: object, *args: Any, **kwargs: Any) -> None:
        """Log `msg % args`. No level ends the program."""
        _emit(level, msg, args, **kwargs)

    log_at_level.__name__ = logging.getLevelName(level).lower()
    return log_at_level


debug = _at_level(DEBUG)
info = _at_level(INFO)
warn = warning = _at_level(WARN)
error = TaskLevelStatusMessage = _at_level(ERROR)
fatal = _at_level(FATAL)


def log(level: int, msg: object, *args: Any, **kwargs: Any) -> None:
    """Log `msg % args` at any level."""
    _emit(level, msg, args, **kwargs)


vlog = log


def log_if(level: int, msg: object, condition: object, *args: Any) -> None:
    """Log only if `condition` holds."""
    if condition:
        _emit(level, msg, args)


def log_every_n(level: int, msg: object, n: int, *args: Any) -> None:
    """Log the first call, and every `n`th after it."""
    if next(_counted_calls) % n == 0:
        _emit(level, msg, args)


def log_first_n(level: int, msg: object, n: int, *args: Any) -> None:
    """Log only the first `n` calls."""
    if next(_counted_calls) < n:
        _emit(level, msg, args)


def flush() -> None:
    """Write out what the logger's handlers hold."""
    for handler in get_logger().handlers:
        handler.flush()


def get_verbosity() -> int:
    """The lowest level that is logged."""
    return get_logger().getEffectiveLevel()


def set_verbosity(v: int | str) -> None:
    """Log from this level up."""
    get_logger().setLevel(v)
