"""`tf.test.TestCase`: a fresh, seeded graph for each test, and sessions to run it in."""

from __future__ import annotations

import contextlib
import functools
import os
import random
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import numpy as np

from evergraph.eager.execution import EAGER
from evergraph.graph import (
    Graph,
    executing_eagerly,
    get_default_graph,
    get_default_session,
    nest,
    reset_default_graph,
)
from evergraph.graph.scopes import clear_eager_graph
from evergraph.graph.stacks import defaults
from evergraph.session import Session
from evergraph.testing import environment
from evergraph.testing.assertions import Assertions

_SEED = 87654321


class _CheckedThread(threading.Thread):
    """A thread whose error fails the test that joins it."""

    error: Exception | None = None
    is_joined = False

    def run(self) -> None:
        try:
            super().run()
        except Exception as error:
            self.error = error

    def join(self, timeout: float | None = None) -> None:
        super().join(timeout)
        self.is_joined = True
        if self.error is not None:
            raise AssertionError(f"Error in checkedThread: {self.error}") from self.error


@contextlib.contextmanager
def _using(session: Session, use_gpu: bool, force_gpu: bool) -> Iterator[Session]:
    """Make a session and its graph the defaults, and pin new ops to the CPU unless told otherwise."""
    device = "/device:GPU:0" if force_gpu else "" if use_gpu else "/device:CPU:0"
    with session.graph.as_default(), session.as_default(), session.graph.device(device):
        yield session


def _open_session(graph: Graph | None, config: Any, force_gpu: bool) -> Session:
    from tensorboard.compat.proto.config_pb2 import ConfigProto

    return Session(graph=graph, config=config or ConfigProto(allow_soft_placement=not force_gpu))


def _eager_value(tensor: Any) -> Any:
    """What a session would fetch. A function is called first, and an op that has run is None."""
    if callable(tensor):
        return nest.map_structure(_eager_value, tensor())
    if hasattr(tensor, "_fetched"):
        return tensor._fetched([_eager_value(part) for part in tensor._components()])
    return None if tensor is None else tensor.numpy()


class TestCase(Assertions):
    """The base class for tests of TensorFlow code."""

    _cached_session: Session | None = None
    _cached_session_options: tuple[Any, ...] = ()

    def setUp(self) -> None:
        super().setUp()
        random.seed(_SEED)
        np.random.seed(_SEED)
        # Inside an eager block, as in a test's second run, there is no graph to clear.
        if not (defaults.graphs and executing_eagerly()):
            reset_default_graph()
            clear_eager_graph(EAGER)
        get_default_graph().set_seed(_SEED)
        # Test runners take the method `test_session` for a test.
        if self._testMethodName == "test_session":
            self.skipTest("Not a test.")

    @functools.cached_property
    def _temp_dir(self) -> str:
        return tempfile.mkdtemp(dir=environment.get_temp_dir())

    def get_temp_dir(self) -> str:
        """A folder of this test's own."""
        return self._temp_dir

    @contextlib.contextmanager
    def session(
        self, graph: Graph | None = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> Iterator[Session]:
        """A new default session, closed when the block ends."""
        session = _open_session(graph, config, force_gpu)
        with contextlib.closing(session), _using(session, use_gpu, force_gpu):
            yield session

    @contextlib.contextmanager
    def cached_session(
        self, graph: Graph | None = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> Iterator[Session]:
        """The test's one lasting session, as the default. Variables keep their values between blocks."""
        if graph is None and executing_eagerly():
            yield SimpleNamespace(run=self.evaluate)  # type: ignore[misc]
            return
        session = self._lasting_session(graph, config, force_gpu)
        for name, first, now in zip(
            ("graph", "config", "force_gpu value"), self._cached_session_options, (graph, config, force_gpu)
        ):
            if first is not now:
                raise ValueError(
                    f"The {name} used to get the cached session is different from the first call's. "
                    "For another session, use self.session()."
                )
        with _using(session, use_gpu, force_gpu):
            yield session

    def test_session(
        self, graph: Graph | None = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> contextlib.AbstractContextManager[Session | None]:
        """A new session if a graph is given, and otherwise the lasting one, whatever its options were."""
        if graph is None and executing_eagerly():
            return contextlib.nullcontext()
        if graph is not None:
            return self.session(graph, config, use_gpu, force_gpu)
        return _using(self._lasting_session(None, config, force_gpu), use_gpu, force_gpu)

    def _lasting_session(self, graph: Graph | None, config: Any, force_gpu: bool) -> Session:
        if self._cached_session is None:
            self._cached_session = _open_session(graph, config, force_gpu)
            self._cached_session_options = (graph, config, force_gpu)
            self.addCleanup(self._cached_session.close)
        return self._cached_session

    def evaluate(self, tensors: Any) -> Any:
        """Fetch a nest of tensors, from the default session or else the lasting one."""
        if executing_eagerly() or getattr(tensors, "is_eager", False):
            return nest.map_structure(_eager_value, tensors)
        return (get_default_session() or self._lasting_session(None, None, False)).run(tensors)

    def checkedThread(
        self, target: Callable[..., Any], args: Any = None, kwargs: dict[str, Any] | None = None
    ) -> threading.Thread:
        """A thread that fails the test if it raises an error or is never joined."""
        thread = _CheckedThread(target=target, args=args or (), kwargs=kwargs)
        self.addCleanup(lambda: self.assertTrue(thread.is_joined, "A checked thread was not joined."))
        return thread

    @contextlib.contextmanager
    def captureWritesToStream(self, stream: IO[str]) -> Iterator[Any]:
        """Divert a stream's file descriptor. The result's `contents()` gives what was written."""
        descriptor, path = tempfile.mkstemp(dir=self.get_temp_dir())

        def contents() -> str:
            stream.flush()
            return Path(path).read_text()

        stream.flush()
        original = os.dup(stream.fileno())
        os.dup2(descriptor, stream.fileno())
        try:
            yield SimpleNamespace(contents=contents)
        finally:
            stream.flush()
            os.dup2(original, stream.fileno())
            os.close(original)
            os.close(descriptor)
