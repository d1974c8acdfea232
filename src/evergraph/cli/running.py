"""`evergraph run` and `evergraph exec`.

Both hand the process over to the command, so arguments, `__main__`, signals and the exit status are
Python's own rather than imitations.
"""

from __future__ import annotations

import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from evergraph.cli.output import show
from evergraph.formats.model_files import holds_model
from evergraph.legacy.launch import hooked_environment
from evergraph.legacy.tensorflow.release import parse_release

# Options after the first plain argument belong to the program.
PASS_ARGUMENTS_ON = {"allow_interspersed_args": False}

FullTraceback = Annotated[
    bool, typer.Option("--full-traceback", help="Keep evergraph's own frames in tracebacks.")
]
Shims = Annotated[bool, typer.Option(help="Restore what NumPy, SciPy and other libraries have removed.")]
Device = Annotated[
    str | None, typer.Option(help="Run all ops here, whatever the program says: cpu, gpu, gpu:1.")
]
Python = Annotated[
    int | None,
    typer.Option(min=2, max=3, metavar="2|3", help="The program's Python. By default its code decides."),
]


def _release(text: str) -> str:
    try:
        return str(parse_release(text, "It"))
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


TensorFlow = Annotated[
    str | None,
    typer.Option(
        parser=_release,
        metavar="VERSION",
        help="The program's TensorFlow, 0.12 to 1.15. By default its project decides.",
    ),
]


def _is_model(path: Path) -> bool:
    is_checkpoint = os.path.isfile(f"{str(path).removesuffix('.index')}.index") and path.suffix != ".py"
    return not os.path.exists(path / "__main__.py") and (is_checkpoint or holds_model(path))


def run(
    program: Annotated[
        list[str],
        typer.Argument(metavar="SCRIPT", help="A file, folder or zip file, and its arguments."),
    ],
    module: Annotated[bool, typer.Option("-m", help="SCRIPT is the name of a module.")] = False,
    full_traceback: FullTraceback = False,
    shims: Shims = True,
    device: Device = None,
    python: Python = None,
    tensorflow: TensorFlow = None,
) -> None:
    """Run a program as `python` does, with evergraph as its `tensorflow`."""
    if not module and _is_model(Path(program[0])):
        model = shlex.quote(program[0])
        show([f"evergraph: {program[0]} is a stored model, and no program."], sys.stderr)
        show(
            [f"`evergraph model show {model}` gives its inputs, and `evergraph model run` runs it."],
            sys.stderr,
        )
        raise typer.Exit(2)
    _become(
        [sys.executable, "-m" if module else "--", *program],
        hooked_environment(full_traceback, shims, device, python, tensorflow),
    )


def execute(
    command: Annotated[list[str], typer.Argument(metavar="COMMAND", help="Any command, and its arguments.")],
    full_traceback: FullTraceback = False,
    shims: Shims = True,
    device: Device = None,
    python: Python = None,
    tensorflow: TensorFlow = None,
) -> None:
    """Run a command, with evergraph as `tensorflow` in the Python processes that it starts."""
    _become(command, hooked_environment(full_traceback, shims, device, python, tensorflow))


def _become(command: list[str], environment: dict[str, str]) -> NoReturn:
    try:
        if sys.platform == "win32":
            # Windows cannot replace a process. The child gets Ctrl-C from the console by itself.
            signal.signal(signal.SIGINT, lambda *_: None)
            # Windows looks beside the running program first, which for a venv is the base Python.
            program = shutil.which(command[0], path=environment["PATH"]) or command[0]
            raise typer.Exit(subprocess.call([program, *command[1:]], env=environment))
        # Python ignores this signal, and a shell script's pipelines would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execvpe(command[0], command, environment)
    except OSError as error:
        print(f"evergraph: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        raise typer.Exit(127 if isinstance(error, FileNotFoundError) else 126) from None
