#!/usr/bin/env python3
"""Time evergraph beside TensorFlow, in turn, and print TensorFlow's figures over evergraph's.

Above 1 means that evergraph is faster or smaller. Run it on a quiet machine, with the Python
that has evergraph.
"""

import argparse
import ast
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
FIGURES = ["step_ms", "job_s", "first_s", "peak_mb"]


def workload_names(path):
    table = ast.parse(path.read_text(encoding="utf-8")).body[-1].value
    return [key.id for key in table.keys]


def measure(python, runtime, name, workloads):
    command = [python, HERE / "measure.py", runtime, name, "--workloads", workloads]
    done = subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, "TF_USE_LEGACY_KERAS": "1"}
    )
    if done.returncode:
        sys.exit(f"{done.stderr[-2000:]}\n{name} failed on {runtime}")
    return json.loads(done.stdout.splitlines()[-1])


def print_row(label, ratios):
    print(f"{label:24}" + "".join(f"{ratios[figure]:9.2f}" for figure in FIGURES), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", help="a Python that has the peer")
    parser.add_argument("names", nargs="*", help="workloads; all by default")
    parser.add_argument("--peer", choices=["tensorflow", "compat-v1"], default="tensorflow")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--workloads", type=Path, default=HERE / "workloads.py")
    options = parser.parse_intermixed_args()

    print(" " * 24 + "".join(f"{figure:>9}" for figure in FIGURES))
    rows = []
    for name in options.names or workload_names(options.workloads):
        pairs = [
            (
                measure(options.peer_python, options.peer, name, options.workloads),
                measure(sys.executable, "evergraph", name, options.workloads),
            )
            for _ in range(options.rounds)
        ]
        rows.append({f: statistics.median(peer[f] / ours[f] for peer, ours in pairs) for f in FIGURES})
        print_row(name, rows[-1])
    print_row("lowest", {f: min(row[f] for row in rows) for f in FIGURES})
    print_row("geometric mean", {f: statistics.geometric_mean(row[f] for row in rows) for f in FIGURES})


if __name__ == "__main__":
    main()
