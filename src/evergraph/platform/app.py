"""`tf.app.run`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from absl import app

from evergraph.platform.flags import FLAGS


def run(main: Callable[[list[str]], Any] | None = None, argv: list[str] | None = None) -> None:
    """Parse the flags, call `main` with the arguments left over, and exit with its result.

    `main` defaults to the script's function of that name. Unknown flags are left over, not refused.

    Args:
        argv: The command line, by default `sys.argv`.
    """
    app.run(
        main or sys.modules["__main__"].main,
        argv,
        flags_parser=lambda arguments: FLAGS(arguments, known_only=True),
    )
