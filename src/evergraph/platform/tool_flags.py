"""Command lines as TensorFlow's own tools read them."""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Iterator

from evergraph import errors


def _truth(text: str) -> bool:
    if text.lower() not in ("true", "false", "1", "0"):
        raise argparse.ArgumentTypeError(f"expected true or false, not {text!r}")
    return text.lower() in ("true", "1")


def parse_flags(description: str, **defaults: str | int | bool | list[str]) -> argparse.Namespace:
    """A flag for each default, of its type. Unknown flags are passed over, as in TensorFlow, but named."""
    parser = argparse.ArgumentParser(description=description)
    for name, default in defaults.items():
        flag, shown = f"--{name}", f"default: {default}" if default not in ("", []) else None
        if isinstance(default, bool):
            parser.add_argument(flag, nargs="?", const=True, type=_truth, default=default, help=shown)
        elif isinstance(default, list):
            parser.add_argument(flag, nargs="*", default=default)
        else:
            parser.add_argument(flag, type=type(default), default=default, help=shown)
    flags, unknown = parser.parse_known_args()
    if unknown:
        print(f"These arguments are not used: {' '.join(unknown)}", file=sys.stderr)
    return flags


@contextlib.contextmanager
def reporting_errors() -> Iterator[None]:
    """End the process with the message of an error about the input, and no traceback."""
    try:
        yield
    except (errors.OpError, OSError, ValueError, KeyError, AssertionError, RuntimeError) as error:
        sys.exit(f"error: {error}")
