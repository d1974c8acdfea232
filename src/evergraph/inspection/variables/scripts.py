"""Running a script far enough to see its variables."""

from __future__ import annotations

import contextlib
import os
import runpy
import sys
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple
from unittest import mock

from evergraph.graph import Graph, get_default_graph
from evergraph.inspection.variables.keras_models import is_setting_up, living_models
from evergraph.inspection.variables.records import records_of_graph
from evergraph.inspection.variables.report import VariableReport, report_of_graph
from evergraph.legacy import launch
from evergraph.session import Session
from evergraph.variables import VariableV2


class _ReachedRun(SystemExit):
    """Ends the script. `except Exception` lets it by, and a thread that meets it ends quietly."""


class Outcome(NamedTuple):
    report: VariableReport
    was_stopped: bool
    failure: BaseException | None


def run_script(path: str, arguments: Sequence[str], keep_going: bool) -> Outcome:
    """Run a script to its first `Session.run`, or to its end, with its output sent to standard error.

    The report is on the graph that was run, or else on the one with the most variables.
    """
    graphs: dict[Graph, None] = {}
    stopped_at: list[Graph] = []
    models: list[object] = []
    create, start, run = VariableV2._create, threading.Thread.start, Session.run
    failure: BaseException | None = None

    def create_and_note(variable: Any, request: Any) -> None:
        create(variable, request)
        graphs[variable.graph] = None

    def stop(session: Session, *args: Any, **kwargs: Any) -> Any:
        if is_setting_up():
            return run(session, *args, **kwargs)
        stopped_at.append(session.graph)
        models.extend(living_models())  # Leaving the script would free them.
        raise _ReachedRun

    def start_thread(thread: threading.Thread) -> None:
        # A script that is stopped never gets to end its threads, and they would hold up the exit.
        thread.daemon = thread.daemon or not keep_going
        start(thread)

    launch.install(None)
    with (
        mock.patch.object(VariableV2, "_create", create_and_note),
        mock.patch.object(Session, "run", Session.run if keep_going else stop),
        mock.patch.object(threading.Thread, "start", start_thread),
        mock.patch.object(sys, "argv", [path, *arguments]),
        mock.patch.object(sys, "path", [os.path.dirname(os.path.realpath(path)), *sys.path]),
        contextlib.chdir("."),
        contextlib.redirect_stdout(sys.stderr),
    ):
        try:
            models.append(runpy.run_path(path, run_name="__main__"))
        except SystemExit as leaving:
            failure = leaving if leaving.code else None
        except Exception as error:
            failure = error
    candidates = stopped_at[:1] or [get_default_graph(), *graphs]
    graph = max(reversed(candidates), key=lambda each: len(records_of_graph(each)))
    # What fails while the script is being unwound is our doing.
    return Outcome(report_of_graph(graph, path), bool(stopped_at), None if stopped_at else failure)
