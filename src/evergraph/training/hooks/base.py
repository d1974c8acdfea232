"""What a hook is, and what passes between it and its session."""

from __future__ import annotations

from typing import Any, NamedTuple


class SessionRunArgs(NamedTuple):
    """What a caller or a hook asks of a run."""

    fetches: Any
    feed_dict: Any = None
    options: Any = None


class SessionRunValues(NamedTuple):
    """A hook's share of a run: `results` has the structure of the fetches that it asked for."""

    results: Any
    options: Any
    run_metadata: Any


class SessionRunContext:
    """The run that a hook is called for. Running `session` itself calls no hooks."""

    def __init__(self, original_args: SessionRunArgs, session: Any) -> None:
        self.original_args = original_args
        self.session = session
        self.stop_requested = False

    def request_stop(self) -> None:
        """Make `should_stop()` true once this run is over."""
        self.stop_requested = True


class SessionRunHook:
    """Subclasses override any of these steps, which come in this order."""

    def begin(self) -> None:
        """The last chance to add ops to the default graph."""

    def after_create_session(self, session: Any, coord: Any) -> None:
        """The session is ready. This is called again after each recovery."""

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        """Fetches, feeds and options to add to the coming run."""
        return None

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """The run has succeeded."""

    def end(self, session: Any) -> None:
        """The session is about to close, and no error but the end of input is the reason."""
