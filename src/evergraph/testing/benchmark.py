"""`tf.test.Benchmark`."""

from __future__ import annotations

import json
import statistics
import time
from collections.abc import Mapping
from typing import Any


class Benchmark:
    """Times ops and prints each result as a line of JSON."""

    def run_op_benchmark(
        self,
        sess: Any,
        op_or_tensor: Any,
        feed_dict: Any = None,
        burn_iters: int = 2,
        min_iters: int = 10,
        store_trace: bool = False,
        store_memory_usage: bool = True,
        name: str | None = None,
        extras: Mapping[str, Any] | None = None,
        mbs: float = 0,
    ) -> dict[str, Any]:
        """The median time of `min_iters` runs, after `burn_iters` that are not timed."""
        if store_trace:
            raise NotImplementedError("evergraph's run_op_benchmark has no store_trace.")
        times = []
        for _ in range(burn_iters + min_iters):
            start = time.perf_counter()
            sess.run(op_or_tensor, feed_dict)
            times.append(time.perf_counter() - start)
        seconds = statistics.median(times[burn_iters:])
        result: dict[str, Any] = {
            "iters": min_iters,
            "wall_time": seconds,
            "extras": dict(extras or {}),
            "name": name,
        }
        result["throughput"] = mbs / seconds
        self.report_benchmark(**result)
        return result

    def report_benchmark(
        self,
        iters: int | None = None,
        cpu_time: float | None = None,
        wall_time: float | None = None,
        throughput: float | None = None,
        extras: Mapping[str, Any] | None = None,
        name: str | None = None,
        metrics: Any = None,
    ) -> None:
        entry: dict[str, Any] = {
            "name": f"{type(self).__name__}.{name}" if name else type(self).__name__,
            "iters": iters,
        }
        entry |= {"cpu_time": cpu_time, "wall_time": wall_time, "throughput": throughput}
        entry |= {"extras": extras, "metrics": metrics}
        print(json.dumps({key: value for key, value in entry.items() if value is not None}, default=str))


def benchmark_config() -> Any:
    """A `ConfigProto` under which an op runs even if nothing reads its result."""
    from tensorboard.compat.proto.config_pb2 import ConfigProto

    return ConfigProto(graph_options={"rewrite_options": {"dependency_optimization": "OFF"}})
