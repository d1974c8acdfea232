"""`evergraph variables`."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evergraph.cli.output import refusing_bad_input, show
from evergraph.formats.hdf5 import is_hdf5_file
from evergraph.formats.model_files import has_model_suffix
from evergraph.platform.files import replacing

if TYPE_CHECKING:
    from evergraph.inspection.variables import VariableReport

# Options that the command does not know belong to the script, as does everything after `--`.
PASS_UNKNOWN_ON = {"ignore_unknown_options": True}
GRAPH_SUFFIXES = (".meta", ".pbtxt")

ScriptArguments = Annotated[list[str] | None, typer.Argument(metavar="ARGS", help="The script's arguments.")]
KeepGoing = Annotated[
    bool, typer.Option("--keep-going", help="Run the script to its end, past the first Session.run.")
]


def variables(
    source: Annotated[
        Path,
        typer.Argument(metavar="SCRIPT|MODEL", exists=True, help="A script, or a stored model of any kind."),
    ],
    arguments: ScriptArguments = None,
    why: Annotated[str | None, typer.Option(metavar="NAME", help="Explain one variable in words.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write the report as one web page.")
    ] = None,
    keep_going: KeepGoing = False,
) -> None:
    """Show the variables by scope: their shapes and collections, and the lines that made and share them."""
    with refusing_bad_input():
        # Also catches `--html model.py`, where the page's name was forgotten.
        if html and html.exists() and (html.samefile(source) or html.suffix not in (".html", ".htm")):
            raise ValueError(f"{html} exists and is not a page, so --html will not replace it.")
        report, has_failed = load_report(source, arguments or [], keep_going)
        if html:
            with replacing(html) as file:
                file.write(report.as_html().encode())
            show([f"Wrote {html}"], sys.stderr)
        explanation = None if why is None else report.why(why).split("\n")
        if as_json:
            print(json.dumps(report.as_dict() | ({"why": explanation} if explanation else {}), indent=2))
        elif explanation or not html:
            show(explanation or report.lines())
    raise typer.Exit(int(has_failed))


def load_report(source: Path, arguments: list[str], keep_going: bool) -> tuple[VariableReport, bool]:
    """The report on a script or a stored model, and whether the script failed on the way."""
    is_graph = source.is_dir() or has_model_suffix(source) or is_hdf5_file(str(source))
    if is_graph and arguments:
        raise ValueError(f"Only a script takes arguments: {' '.join(arguments)}")
    if not is_graph and source.suffix not in (".py", ""):
        raise ValueError(
            f"{source} is neither a script (.py) nor a model (.pb, .pbtxt, .meta, .h5). "
            "For a checkpoint, use `evergraph checkpoint list`."
        )
    from evergraph.inspection.variables import report_of, scripts
    from evergraph.legacy import tracebacks

    if is_graph:
        return report_of(source), False
    report, was_stopped, failure = scripts.run_script(str(source), arguments, keep_going)
    if isinstance(failure, SystemExit):
        show([f"{source} exited with {failure.code!r}."], sys.stderr)
    elif failure:
        tracebacks.print_shortened(failure)
    if failure:
        show(["These are the variables that it had made by then."], sys.stderr)
    elif was_stopped:
        show(["Stopped at the first Session.run. --keep-going runs the whole script."], sys.stderr)
    return report, failure is not None
