"""Run the sweep, the conformance cases and the benchmarks on this machine's GPU, and write a short report.

It needs no network. What does not fit in the time is left out, and the report says how much ran.
"""

import argparse
import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
# At which fraction of the time each part is stopped. So what one does not need goes to the next.
ENDS = {"machine": 0.1, "benchmarks": 0.3, "sweep": 0.5, "cases": 0.97}
MOST_PROCESSES = 16
MOST_SHOWN = 15
START = time.monotonic()


class Outcome(NamedTuple):
    lines: list
    # The last words of each process that crashed.
    crashes: list
    seconds: float = 0


def stop(process):
    """End a part, and the case that it may have forked."""
    if not hasattr(os, "killpg"):
        process.kill()
    with contextlib.suppress(AttributeError, ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def process_count(machine):
    """One for each two cores, which are often threads of one. Each takes up to a GiB of the GPU's memory."""
    return max(1, min(machine["cores"] // 2, machine["GiB"] or MOST_PROCESSES, MOST_PROCESSES))


def run_part(part, options, count=1):
    begun, deadline = time.monotonic(), START + options.minutes * 60 * ENDS[part]
    command = [
        sys.executable,
        "-m",
        "tests.gpu_check.parts",
        part,
        f"--step-seconds={options.step_seconds}",
        f"--shares={count}",
    ]
    command += [f"--models={options.models}"]
    command += [f"--simulated={options.simulated}"] * bool(options.simulated)
    outcome, started = Outcome([], []), []
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        # Servers make a secret in the configuration folder, which must not be the user's.
        environment = {"EVERGRAPH_MPS": "1", **os.environ, "XDG_CONFIG_HOME": folder}
        environment |= {"OMP_NUM_THREADS": "1"} if count > 1 else {}
        for share in range(count):
            out, err = (stack.enter_context(tempfile.TemporaryFile("w+", errors="replace")) for _ in range(2))
            process = subprocess.Popen(
                [*command, f"--share={share}"],
                stdout=out,
                stderr=err,
                cwd=ROOT,
                env=environment,
                start_new_session=True,
            )
            stack.callback(stop, process)
            started.append((process, out, err))
        for process, out, err in started:
            try:
                has_crashed = process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                has_crashed = False
            stop(process)
            out.seek(0), err.seek(0)
            outcome.lines.extend(json.loads(line) for line in out if line[0] == "{" and line.endswith("}\n"))
            if has_crashed:
                outcome.crashes.append(f"{part} ended with status {process.returncode}: {err.read()[-800:]}")
    return outcome._replace(seconds=time.monotonic() - begun)


def brief(text):
    """On one line, and without the paths that would tell who ran it."""
    return " ".join(text.replace(str(ROOT), ".").replace(str(Path.home()), "~").split())[-400:]


def faults_of(outcome):
    named = [f"{line['name']}: {brief(line['fault'])}" for line in outcome.lines if line.get("fault")]
    return [*map(brief, outcome.crashes), *named]


def results(title, outcome):
    ran, faults = sum("name" in line for line in outcome.lines), faults_of(outcome)
    total = next((line["total"] for line in outcome.lines if "total" in line), "all")
    yield from ("", f"{title}: {ran} of {total} ran in {outcome.seconds:.0f} s, and {len(faults)} failed.")
    yield from (f"- {fault}" for fault in faults[:MOST_SHOWN])
    if on_cpu := sorted({name for line in outcome.lines for name in line.get("on_cpu", ())}):
        yield f"Left to the CPU: {' '.join(on_cpu)}"


def timings(outcome):
    yield from ("", f"{'Milliseconds a step':20}{'evergraph':>11}{'PyTorch':>11}{'waits':>7}")
    for line in outcome.lines:
        waits = "" if line["waits"] is None else line["waits"]
        yield f"{line['name']:20}{line['evergraph']:11}{line['pytorch']:11}{waits:7}"
    yield from (f"- {fault}" for fault in faults_of(outcome))


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.gpu_check", description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="the most that it may take")
    parser.add_argument("--step-seconds", type=float, default=4, help="for how long each step is timed")
    parser.add_argument("--models", type=int, default=4, help="how many of the benchmarks to time")
    parser.add_argument("--processes", type=int, help="how many share the sweep and the cases")
    parser.add_argument("--report", type=Path, default=Path("gpu-report.txt"))
    parser.add_argument(
        "--only", nargs="+", choices=["benchmarks", "sweep", "cases"], help="the parts to run"
    )
    parser.add_argument("--simulated", choices=["cuda", "mps"], help="try the check itself, without a GPU")
    options = parser.parse_args()

    machine = run_part("machine", options)
    if not machine.lines:
        return (
            machine.crashes[0] if machine.crashes else "PyTorch did not start in time. Give more --minutes."
        )
    if not machine.lines[0]["GPUs"]:
        return f"PyTorch {machine.lines[0]['PyTorch']} finds no GPU here. Is it a build for the CPU alone?"
    report, has_failed = [f"{name}: {value}" for name, value in machine.lines[0].items() if value], False
    count = options.processes or process_count(machine.lines[0])
    for part in options.only or ["benchmarks", "sweep", "cases"]:
        print(f"Running the {part}", file=sys.stderr, flush=True)
        outcome = run_part(part, options, 1 if part == "benchmarks" else count)
        report += timings(outcome) if part == "benchmarks" else results(part.capitalize(), outcome)
        has_failed |= bool(faults_of(outcome))
    options.report.write_text(text := "\n".join(report) + "\n", "utf-8")
    print(f"{text}\nThis is in {options.report}. Please send it to us, whatever it says.")
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
