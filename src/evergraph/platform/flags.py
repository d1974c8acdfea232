"""Where `tf.flags` differs from absl's flags: parsing on first use, and older keyword names."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

import absl.app  # noqa: F401 (defines `--logtostderr` and the other flags that every program accepts)
from absl import flags

_OLD_KEYWORDS = {"flag_name": "name", "default_value": "default", "docstring": "help"}

# absl credits a flag to the nearest caller that has not said this, and `--help` lists the script's own.
flags.disclaim_key_flags()
# Programs older than absl often define a flag of this name for their summaries.
flags.FLAGS["log_dir"].allow_override = True


class _SelfParsingFlagValues(flags.FlagValues):
    """A view of absl's flags that parses `sys.argv` when a flag is read before anything else has."""

    def __init__(self, shared: flags.FlagValues) -> None:
        object.__setattr__(self, "__dict__", shared.__dict__)

    def __getattr__(self, name: str) -> Any:
        if name in self and not self.is_parsed():
            self(sys.argv)
        return super().__getattr__(name)


def _with_old_keywords(define: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(define)
    def define_flag(*args: Any, **kwargs: Any) -> Any:
        return define(*args, **{_OLD_KEYWORDS.get(key, key): value for key, value in kwargs.items()})

    return define_flag


FLAGS = _SelfParsingFlagValues(flags.FLAGS)
DEFINE_string = _with_old_keywords(flags.DEFINE_string)
DEFINE_integer = _with_old_keywords(flags.DEFINE_integer)
DEFINE_float = _with_old_keywords(flags.DEFINE_float)
DEFINE_bool = DEFINE_boolean = _with_old_keywords(flags.DEFINE_boolean)
