"""Record random graphs on TensorFlow 1.15.5: $TF1_PYTHON -m tests.fuzz.record"""

import argparse
import itertools
import multiprocessing
from pathlib import Path

from tests.recordings import load_reference, write_sections

RECORDING = Path(__file__).with_name("quick.expected")
SEEDS_PER_PROCESS = 200


def record_from(first, optimized, sender):
    """Send each seed's lines in turn, or None where 1.15.5 fails."""
    import tensorflow as tf

    from tests.fuzz.observe import observe

    for seed in range(first, first + SEEDS_PER_PROCESS):
        try:
            sender.send(observe(seed, optimized))
        except (TypeError, LookupError, ValueError, tf.errors.OpError) as error:
            # For one, it cannot differentiate a resource variable that is read in a branch in a loop.
            print(f"seed {seed} is left out, since 1.15.5 fails: {str(error).splitlines()[0]}", flush=True)
            sender.send(None)


def recordings(seed, optimized):
    """Each seed from this one on, with its lines. A child makes them, as 1.15.5 crashes on some graphs."""
    while True:
        receiver, sender = multiprocessing.Pipe(duplex=False)
        multiprocessing.Process(target=record_from, args=(seed, optimized, sender), daemon=True).start()
        sender.close()
        try:
            for _ in range(SEEDS_PER_PROCESS):
                lines, seed = receiver.recv(), seed + 1
                yield from [(str(seed - 1), lines)] if lines else []
        except EOFError:
            print(f"seed {seed} is left out, since 1.15.5 crashes", flush=True)
            seed += 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--output", type=Path, default=RECORDING)
    parser.add_argument("--optimized", action="store_true", help="leave 1.15.5's graph optimizer on")
    options = parser.parse_args()
    load_reference()
    sections = dict(itertools.islice(recordings(options.first, options.optimized), options.count))
    write_sections(options.output, sections, sections)


if __name__ == "__main__":
    main()
