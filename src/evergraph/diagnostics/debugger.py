"""tfdbg's session wrapper, as a plain prompt that shows the tensors of each run."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from evergraph.graph import Graph, Tensor, dtypes
from evergraph.graph.stacks import Pushed
from evergraph.graph.walks import ancestors
from evergraph.runtime import feeding, fetching

_HELP = """run            do one run and stop
run -t COUNT   do that many runs
run -f FILTER  go on until a tensor passes the filter
lt [-f FILTER] list the last run's tensors
pt NAME        print one
ni NAME        show an op and the line that made it
exit           end the program"""


class DebugTensorDatum(NamedTuple):
    """What a filter is told about a tensor."""

    tensor_name: str
    node_name: str
    output_slot: int


def has_inf_or_nan(datum: DebugTensorDatum, tensor: Any) -> bool:
    """The filter for values that are not finite."""
    array = np.asarray(tensor)
    return array.dtype.kind in "fc" and not np.isfinite(array).all()


def watchable(graph: Graph, fetches: object, feed_dict: Any) -> list[Tensor]:
    """The tensors that a run computes anyway, outside conditionals and loops."""
    fed = {feeding.resolve(graph, key) for key, _ in feeding.flatten_feeds(feed_dict or {})}
    elements = [fetching.resolve(graph, leaf) for leaf in fetching.flatten(fetches, [])]
    # A reference may have no value yet, and a handle has none to show.
    return [
        tensor
        for op in ancestors(elements, fed)
        if op.control_flow_context is None and op.graph.is_fetchable(op) and "Switch" not in op.type
        for tensor in op.outputs
        if tensor.dtype == tensor.dtype.base_dtype and tensor.dtype not in (dtypes.resource, dtypes.variant)
    ]


class LocalCLIDebugWrapperSession:
    """A session that asks for commands before its first run, and after each run at which it stops."""

    def __init__(
        self,
        sess: Any,
        dump_root: str | None = None,
        log_usage: bool = True,
        ui_type: str = "curses",
        thread_name_filter: str | None = None,
        config_file_path: Any = False,
    ) -> None:
        self.session = sess
        self._threads = thread_name_filter or ""
        self._filters: dict[str, Callable[[DebugTensorDatum, Any], bool]] = {"has_inf_or_nan": has_inf_or_nan}
        self._values: dict[Tensor, Any] = {}
        self._runs_left = 0
        self._awaited_filter: str | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.session, name)

    def __enter__(self) -> Any:
        return self.session.__enter__()

    def __exit__(self, *error: object) -> None:
        self.session.__exit__(*error)

    def as_default(self) -> Pushed[Any]:
        return Pushed("sessions", self)

    def add_tensor_filter(self, filter_name: str, tensor_filter: Callable[..., bool]) -> None:
        """Offer `tensor_filter(datum, value)` to the commands that take `-f`."""
        self._filters[filter_name] = tensor_filter

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        if not re.match(self._threads, threading.current_thread().name):
            return self.session.run(fetches, feed_dict, options, run_metadata)
        if not (self._runs_left or self._awaited_filter):
            self._prompt()
        watched = watchable(self.session.graph, fetches, feed_dict)
        result, values = self.session.run((fetches, watched), feed_dict, options, run_metadata)
        self._values = dict(zip(watched, values))
        self._runs_left = max(self._runs_left - 1, 0)
        if not (self._passing(self._awaited_filter) if self._awaited_filter else not self._runs_left):
            return result
        self._list(self._awaited_filter)
        self._prompt()
        return result

    def _passing(self, filter_name: str | None) -> list[Tensor]:
        return [
            tensor
            for tensor, value in self._values.items()
            if filter_name is None
            or self._filters[filter_name](
                DebugTensorDatum(tensor.name, tensor.op.name, tensor.value_index), value
            )
        ]

    def _list(self, filter_name: str | None) -> None:
        for tensor in self._passing(filter_name):
            print(tensor.name, tensor.op.type, np.shape(self._values[tensor]), sep="\t")

    def _prompt(self) -> None:
        """Obey commands until one of them lets the program go on."""
        self._runs_left, self._awaited_filter = 0, None
        while not (self._runs_left or self._awaited_filter):
            try:
                self._obey(input("tfdbg> ").split())
            except EOFError:
                raise SystemExit("tfdbg reads commands from standard input, which has ended.") from None
            except (KeyError, ValueError) as error:
                print("Cannot do that:", error)

    def _obey(self, words: list[str]) -> None:
        match words:
            case [_, "-f", name] if name not in self._filters:
                print(f"There is no filter {name}. Choose one of: {', '.join(self._filters)}")
            case ["run" | "r"]:
                self._runs_left = 1
            case ["run" | "r", "-t", count]:
                self._runs_left = max(int(count), 0)
            case ["run" | "r", "-f", name]:
                self._awaited_filter = name
            case ["lt" | "list_tensors"]:
                self._list(None)
            case ["lt" | "list_tensors", "-f", name]:
                self._list(name)
            case ["pt" | "print_tensor", name]:
                tensor = self.session.graph.get_tensor_by_name(name if ":" in name else f"{name}:0")
                print(self._values.get(tensor, f"The last run did not record {tensor.name}."))
            case ["ni" | "node_info", name]:
                op = self.session.graph.get_operation_by_name(name.partition(":")[0])
                print(f"{op}Made at {op.origin}")
            case ["exit" | "quit"]:
                raise SystemExit("Ended from tfdbg.")
            case _:
                print(_HELP)
