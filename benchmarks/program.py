#!/usr/bin/env python3
"""Time any program beside TensorFlow, from its own folder, and print TensorFlow's time over evergraph's.

TensorFlow runs until its session calls have taken `--seconds`, and evergraph then makes as many calls.

step: the time in the calls that took the second half of TensorFlow's.
loop: the same stretch by the clock, with the program's own Python between the calls.
job:  from the start of the process to the last call.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

FIGURES = ["step", "loop", "job"]
TIMER = Path(__file__).resolve().with_name("program_timer")


def calls_of(command, runtime, limit, path):
    """The start and the end of each session call, in seconds since the process began."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "calls.json")
        settings = {
            "PYTHONPATH": os.pathsep.join(filter(None, [str(TIMER), path])),
            "PROGRAM_TIMER": json.dumps([runtime, limit, str(output)]),
        }
        done = subprocess.run(command, capture_output=True, env=os.environ | settings)
        calls = json.loads(output.read_text()) if output.exists() else []
    if done.returncode or len(calls) < 2:
        sys.exit(f"{done.stderr.decode(errors='replace')[-2000:]}\nThe program failed on {runtime}")
    return calls


def figures(calls, first):
    stretch = calls[first:]
    return {
        "step": sum(end - start for start, end in stretch),
        "loop": stretch[-1][1] - calls[first - 1][1],
        "job": stretch[-1][1],
    }


def one_round(options):
    theirs = calls_of(
        [options.peer_python, *options.command], "tensorflow", options.seconds, options.peer_path
    )
    command = [sys.executable, "-m", "evergraph", "run", *options.command]
    ours = calls_of(command, "evergraph", len(theirs), os.environ.get("PYTHONPATH"))
    count = min(len(ours), len(theirs))
    spent = list(itertools.accumulate(end - start for start, end in theirs[:count]))
    first = min(max(1, sum(total < spent[-1] / 2 for total in spent)), count - 1)
    peer, own = figures(theirs[:count], first), figures(ours[:count], first)
    return {"calls": count - first} | {name: peer[name] / own[name] for name in FIGURES}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--peer-path", default="", help="TensorFlow's PYTHONPATH, for the program's libraries"
    )
    parser.add_argument("peer_python", help="a Python that has TensorFlow 1.15")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the script and its arguments")
    options = parser.parse_args()
    rounds = [one_round(options) for _ in range(options.rounds)]
    medians = {name: statistics.median(each[name] for each in rounds) for name in rounds[0]}
    print(*(f"{name} {medians[name]:.2f}" for name in FIGURES), f"({medians['calls']:.0f} calls)")


if __name__ == "__main__":
    main()
