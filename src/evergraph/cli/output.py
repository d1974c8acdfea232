"""What the commands share in speaking to a terminal."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

import typer

from evergraph import errors
from evergraph.platform.packages import MissingPackageError


def show(lines: Iterable[str], file: TextIO | None = None) -> None:
    """Print lines. The names in them come from outside, and must not steer the terminal."""
    for line in lines:
        print("".join(char if char.isprintable() else ascii(char)[1:-1] for char in line), file=file)


@contextlib.contextmanager
def refusing_bad_input() -> Iterator[None]:
    """Turn an error about the input into a message and the exit status 2."""
    try:
        yield
    except BrokenPipeError:
        raise  # as after `| head`, which typer ends quietly
    except RecursionError:
        show(["evergraph: The input is nested too deeply, past Python's limit on recursion."], sys.stderr)
        raise typer.Exit(2) from None
    except (errors.OpError, OSError, ValueError, MissingPackageError) as error:
        show(f"evergraph: {error}".split("\n"), sys.stderr)
        raise typer.Exit(2) from None


@contextlib.contextmanager
def progress(description: str, total_bytes: int) -> Iterator[Callable[[int], None]]:
    """A bar on standard error, if that is a terminal. Yields the function that advances it."""
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda done: None
        return
    columns = (*Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task(description, total=total_bytes)
        yield lambda done: bar.advance(task, done)
