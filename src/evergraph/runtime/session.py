"""BaseSession: the state of one graph's variables, and its cached plans."""

from __future__ import annotations

import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import torch

from evergraph import errors
from evergraph.graph import Graph
from evergraph.graph.scopes import graph_for_sessions
from evergraph.graph.stacks import Pushed
from evergraph.ops.core.context import Store
from evergraph.platform import process
from evergraph.platform.compat import as_text
from evergraph.runtime import feeding, fetching
from evergraph.runtime.devices import DeviceAttributes, Placement
from evergraph.runtime.mistakes import GrowthWatch, UpdateWatch
from evergraph.runtime.partial import PartialRun
from evergraph.runtime.prepared_run import PreparedRun

# A program that makes new fetches at every step must not keep a plan for each.
_MAX_PLANS = 256


def _config_proto() -> Any:
    from tensorboard.compat.proto.config_pb2 import ConfigProto

    return ConfigProto


class BaseSession:
    """A session in this process. `tf.Session` adds the targets on other machines."""

    def __init__(self, target: str = "", graph: Graph | None = None, config: Any = None) -> None:
        if not isinstance(target, (str, bytes, type(None))):
            raise TypeError(
                f"target must be a string, but got {type(target)}. Did you mean `graph=` or `config=`?"
            )
        if not (graph is None or isinstance(graph, Graph)):
            raise TypeError(f"graph must be a tf.Graph, but got {type(graph)}")
        if not (config is None or isinstance(config, _config_proto())):
            raise TypeError(f"config must be a tf.ConfigProto, but got {type(config)}")
        process.prepare()
        if config is not None and config.intra_op_parallelism_threads > 0:
            torch.set_num_threads(config.intra_op_parallelism_threads)
        self.graph = graph or graph_for_sessions()
        self.sess_str = target
        self._config = config
        self._store = Store()
        self._placement = self._place(as_text(target or ""), config)
        self._placement.prepare()
        self._placed = 0
        self._updates, self._growth = UpdateWatch(self.graph), GrowthWatch(self.graph)
        self._steps: dict[Any, PreparedRun] = {}
        self._partial_runs: dict[str, PartialRun] = {}
        self._handles = itertools.count()
        self._planning = threading.RLock()
        self._entered: contextlib.ExitStack | None = None

    @property
    def graph_def(self) -> Any:
        return self.graph.as_graph_def(
            add_shapes=bool(self._config and self._config.graph_options.infer_shapes)
        )

    @property
    def _closed(self) -> bool:
        return self._store.closed

    def _place(self, target: str, config: Any) -> Placement:
        """What decides where the ops run."""
        if target:
            raise errors.NotFoundError.of(f"Only a tf.Session can run on the target {target!r}.")
        return Placement(config)

    def list_devices(self) -> list[DeviceAttributes]:
        return self._placement.all_devices()

    def as_default(self) -> Pushed[Self]:
        """Be the session that `eval` and `run` use in this thread. Leaving the block does not close it."""
        return Pushed("sessions", self)

    def close(self) -> None:
        """Free the variables and end any run that is waiting."""
        self._store.close()
        self._steps = {}

    def __enter__(self) -> Self:
        if self._entered is not None:
            raise RuntimeError("Session context managers are not re-entrant. Use `Session.as_default()`.")
        self._entered = contextlib.ExitStack()
        self._entered.enter_context(self.graph.as_default())
        return self._entered.enter_context(self.as_default())

    def __exit__(self, *error: object) -> None:
        if self._entered is not None:
            self._entered.close()
        self._entered = None
        self.close()

    def __del__(self) -> None:
        if hasattr(self, "_store"):
            self._store.close()

    def run(
        self,
        fetches: Any,
        feed_dict: Mapping[Any, Any] | None = None,
        options: Any = None,
        run_metadata: Any = None,
    ) -> Any:
        """Compute `fetches`, nested in any way, and return NumPy values in the same structure.

        An operation gives None. `feed_dict` may replace any tensor for this run.
        """
        if options is None and (feed_dict is None or type(feed_dict) is dict) and not self._store.closed:
            # Steps are kept under flat keys, so only a call with nothing nested can find one here.
            kind, feeds = type(fetches), feed_dict or {}
            is_sequence = kind is list or kind is tuple
            try:
                step = self._steps[(*fetches,) if is_sequence else (fetches,), (*feeds,)]
            except (KeyError, TypeError):
                pass
            else:
                self._growth.runs += 1
                if self._placement.timeout_ms:
                    self._start_clock(self._placement.timeout_ms)
                values = step.run([*feeds.values()])
                return kind(values) if is_sequence else values[0]
        return self._run_nested(fetches, feed_dict, options, run_metadata)

    def _run_nested(self, fetches: Any, feed_dict: Any, options: Any, run_metadata: Any) -> Any:
        self._check_usable()
        feeds = dict(feeding.flatten_feeds(feed_dict)) if feed_dict else {}
        self._growth.runs += 1
        leaves = tuple(fetching.flatten(fetches, []))
        try:
            step = self._steps[leaves, tuple(feeds)]
        except (KeyError, TypeError):
            step = None
        step = step or self._plan(leaves, feeds)
        self._start_clock((options is not None and options.timeout_in_ms) or self._placement.timeout_ms)
        try:
            traces = options is not None and options.trace_level and run_metadata is not None
            trace = (run_metadata.step_stats, self._placement.devices()[0].name) if traces else None
            values = step.run([*feeds.values()], trace)
        finally:
            self._store.run.deadline = None
        return fetching.rebuild(fetches, iter(values))

    def _start_clock(self, timeout_ms: int) -> None:
        self._store.run.deadline = time.monotonic() + timeout_ms / 1000 if timeout_ms > 0 else None

    def _check_usable(self) -> None:
        if self._store.closed:
            raise RuntimeError("Attempted to use a closed Session.")
        if not self.graph.version:
            raise RuntimeError(
                "The Session graph is empty. Add operations to the graph before calling run()."
            )

    def _plan(self, leaves: tuple[Any, ...], feeds: dict[Any, Any]) -> PreparedRun:
        with self._planning:
            step = PreparedRun(self.graph, self._store, self._placement, leaves, feeds)
            step.watch = self._updates.planned(step.plan.roots, step.plan.fed)
            if self._placed < self.graph.version:
                operations = self.graph.get_operations()
                self._placement.check(operations[self._placed :])
                if self._placed:
                    self._growth.grew(operations[self._placed :])
                self._placed = len(operations)
            if len(self._steps) >= _MAX_PLANS:
                del self._steps[next(iter(self._steps))]
            self._steps[leaves, tuple(feeds)] = step
        return step

    def make_callable(
        self, fetches: Any, feed_list: Sequence[Any] | None = None, accept_options: bool = False
    ) -> Callable[..., Any]:
        """A function that takes a value for each of `feed_list` and runs `fetches`."""
        if not isinstance(feed_list, (list, tuple, type(None))):
            raise TypeError("`feed_list` must be a list or tuple.")
        for leaf in fetching.flatten(fetches, []):
            fetching.resolve(self.graph, leaf)

        def call(*values: Any, **options: Any) -> Any:
            if values and not feed_list:
                raise TypeError("This callable takes no values, since it was made without a `feed_list`.")
            return self.run(fetches, dict(zip(feed_list or (), values)), **options)

        return call

    def partial_run_setup(self, fetches: Any, feeds: Any = None) -> str:
        """Start a run whose `feeds` and `fetches` come in stages, and return its handle."""
        self._check_usable()
        elements = [fetching.resolve(self.graph, leaf) for leaf in fetching.flatten(fetches, [])]
        fed = [
            feeding.resolve(self.graph, key) for key in feeding.partial_keys([] if feeds is None else feeds)
        ]
        if not elements:
            raise errors.InvalidArgumentError.of("Must specify at least one target to fetch or execute.")
        handle = f"partial_run/{next(self._handles)}"
        self._partial_runs[handle] = PartialRun(self._store, self._placement, elements, fed)
        return handle

    def partial_run(self, handle: str, fetches: Any, feed_dict: Mapping[Any, Any] | None = None) -> Any:
        """One stage of the run that `handle` names."""
        self._check_usable()
        if handle not in self._partial_runs:
            raise errors.InvalidArgumentError.of("Must run 'setup' before performing partial runs!")
        feeds = {
            feeding.resolve(self.graph, key): value for key, value in feeding.flatten_feeds(feed_dict or {})
        }
        elements = [fetching.resolve(self.graph, leaf) for leaf in fetching.flatten(fetches, [])]
        run = self._partial_runs[handle]
        self._start_clock(self._placement.timeout_ms)
        values = run.step(
            elements, {tensor: feeding.fed_array(tensor, value) for tensor, value in feeds.items()}
        )
        if run.finished:
            del self._partial_runs[handle]
        return fetching.rebuild(fetches, iter(values))
