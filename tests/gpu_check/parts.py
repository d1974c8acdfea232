"""One part of the check, in a process of its own. It prints a line of JSON for each thing that it has run.

Each line comes as soon as it is known, so that a crash or the end of the part's time loses none.
"""

import argparse
import contextlib
import functools
import json
import operator
import os
import platform
import random
import runpy
import time
import warnings
from pathlib import Path

import evergraph

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
_WARM_UP_STEPS = 3


def tell(**facts):
    print(json.dumps(facts), flush=True)


def shuffled(items):
    """In one fixed order, in which a run that is cut short has still seen some of everything."""
    return random.Random(0).sample(items, len(items))


def gpu_of(options):
    from tests.simulated_gpu import simulated_gpu

    return simulated_gpu(options.simulated) if options.simulated else contextlib.nullcontext()


def machine(options):
    import torch

    from evergraph.runtime.devices import list_local_devices

    gpus = [each for each in list_local_devices() if each.device_type == "GPU"]
    tell(
        evergraph=evergraph.__version__,
        Python=platform.python_version(),
        system=f"{platform.system()} {platform.release()} {platform.machine()}",
        PyTorch=torch.__version__,
        CUDA=torch.version.cuda or torch.version.hip,
        GPUs="; ".join(gpu.physical_device_desc for gpu in gpus),
        # Apple's GPU has the machine's memory, and reports none of its own.
        GiB=gpus[0].memory_limit >> 30 if gpus else 0,
        cores=os.cpu_count(),
    )


def sweep(options):
    from evergraph.runtime.fallback import FALLBACKS
    from tests.sweep.on_gpu import differences
    from tests.sweep.rows import read_recordings, table_names

    tell(total=sum(len(read_recordings(table)) for table in table_names()))
    for index, table in enumerate(shuffled(table_names())):
        rows = slice((options.share + index) % options.shares, None, options.shares)
        for name, faults in differences(table, True, rows):
            tell(name=f"{table}/{name}", fault="\n".join(faults), on_cpu=list(FALLBACKS))
            FALLBACKS.clear()


def cases(options):
    """Each case is forked, so this process must never touch the GPU."""
    from evergraph import tf
    from evergraph.platform import process
    from tests.conformance.on_gpu import all_cases, difference

    process.prepare()
    # These are loaded once, not in each case.
    operator.attrgetter("contrib.layers", "keras.layers.Dense", "estimator.Estimator", "data.Dataset")(tf)
    chosen = shuffled(all_cases())
    tell(total=len(chosen))
    for topic, case in chosen[options.share :: options.shares] if hasattr(os, "fork") else ():
        tell(name=f"{topic.name}::{case}", fault=difference(topic, case))


def milliseconds(step, seconds):
    for _ in range(_WARM_UP_STEPS if seconds else 1):
        step()
    start, count = time.perf_counter(), 0
    while not count or time.perf_counter() - start < seconds:
        step()
        count += 1
    return round((time.perf_counter() - start) / count * 1e3, 2)


def synchronizations(step):
    """How many calls of a step wait for CUDA, by PyTorch's own count."""
    import torch

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        step()
        torch.cuda.set_sync_debug_mode("default")
    return sum("called a synchronizing" in str(warning.message) for warning in caught)


def benchmarks(options):
    from evergraph import tf
    from evergraph.runtime.devices import accelerators

    ours = runpy.run_path(str(BENCHMARKS / "workloads.py"))
    timed = functools.partial(milliseconds, seconds=options.step_seconds)
    for by_hand in runpy.run_path(str(BENCHMARKS / "plain_torch.py"))["WORKLOADS"][: options.models]:
        with gpu_of(options), tf.Graph().as_default():
            step, gpu = ours[by_hand.__name__](), accelerators()[0]
            own, waits = timed(step), synchronizations(step) if gpu.type == "cuda" else None
        # The simulated device knows nothing of PyTorch's modules, and gives no true times.
        theirs = timed(by_hand("cpu" if options.simulated else gpu))
        tell(name=by_hand.__name__, evergraph=own, pytorch=theirs, waits=waits)


def main():
    parts = {part.__name__: part for part in (machine, sweep, cases, benchmarks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--step-seconds", type=float)
    parser.add_argument("--models", type=int)
    parser.add_argument("--share", type=int, default=0)
    parser.add_argument("--shares", type=int, default=1)
    parser.add_argument("--simulated")
    options = parser.parse_args()
    evergraph.install(shims=False)
    with contextlib.nullcontext() if options.part == "benchmarks" else gpu_of(options):
        parts[options.part](options)


if __name__ == "__main__":
    main()
