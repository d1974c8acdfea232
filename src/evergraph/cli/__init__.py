"""The `evergraph` command."""

from __future__ import annotations

import io
import sys
from typing import Annotated

import typer

import evergraph
from evergraph.cli import checking, checkpoints, converting, models, requirements, running, variables

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command("run", context_settings=running.PASS_ARGUMENTS_ON)(running.run)
app.command("exec", context_settings=running.PASS_ARGUMENTS_ON)(running.execute)
app.command("requirements")(requirements.requirements)
app.command("check")(checking.check)
app.command("variables", context_settings=variables.PASS_UNKNOWN_ON)(variables.variables)
app.add_typer(checkpoints.app, name="checkpoint")
models.app.command("convert")(converting.convert)
app.add_typer(models.app, name="model")


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"evergraph {evergraph.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    """Run TensorFlow 1 programs, unedited, on PyTorch's kernels."""
    for stream in sys.stdout, sys.stderr:
        # On Windows a pipe or file gets the machine's code page, which lacks most of what a name may hold.
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
