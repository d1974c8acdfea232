#!/usr/bin/env python3
"""Time one workload on one runtime and print the figures as JSON. Runs on Python 3.7 and later.

first_s: from the import to the end of the first step.  job_s: to the end of the last step.
step_ms: the mean step over the last quarter of the job.  peak_mb: the largest resident size.
"""

import argparse
import json
import resource
import sys
import time
from pathlib import Path

COMPAT_IMPORT = "import tensorflow.compat.v1 as tf; tf.disable_v2_behavior()"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runtime", choices=["evergraph", "tensorflow", "compat-v1"])
    parser.add_argument("workload")
    parser.add_argument("--workloads", type=Path, default=Path(__file__).with_name("workloads.py"))
    options = parser.parse_args()

    start = time.perf_counter()
    source = options.workloads.read_text(encoding="utf-8")
    if options.runtime == "evergraph":
        import evergraph

        evergraph.install()
    elif options.runtime == "compat-v1":
        source = source.replace("import tensorflow as tf", COMPAT_IMPORT)
    scope = {"__name__": "workloads"}
    exec(compile(source, str(options.workloads), "exec"), scope)
    build = scope[options.workload]
    step = build()

    ends = []
    for _ in range(scope["WORKLOADS"][build]):
        step()
        ends.append(time.perf_counter())
    tail = max(1, len(ends) // 4)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(
        json.dumps(
            {
                "first_s": round(ends[0] - start, 3),
                "job_s": round(ends[-1] - start, 3),
                "step_ms": round((ends[-1] - ends[-1 - tail]) / tail * 1e3, 4),
                "peak_mb": peak >> (20 if sys.platform == "darwin" else 10),
            }
        )
    )


if __name__ == "__main__":
    main()
