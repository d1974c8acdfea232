"""Record random pipelines on TensorFlow 1.15.5: $TF1_PYTHON -m tests.fuzz.pipelines.record"""

import argparse
import itertools
import multiprocessing
import signal
import warnings
from pathlib import Path

from tests.recordings import load_reference, write_sections

RECORDING = Path(__file__).with_name("quick.expected")
PAUSES = (0, 0.001)
SECONDS_FOR_A_SEED = 30


def _serve(connection):
    import tensorflow as tf

    from tests.fuzz.pipelines.observe import observe

    warnings.simplefilter("ignore")
    # Converting each function's source would take most of the time.
    observe = tf.autograph.experimental.do_not_convert(observe)
    while True:
        seed = connection.recv()
        signal.alarm(SECONDS_FOR_A_SEED)
        try:
            connection.send(set(observe(seed, PAUSES)))
        except Exception as error:
            connection.send(f"fails: {type(error).__name__} {str(error).splitlines()[0][:100]}")


def observations(seeds):
    """For each seed, the different texts that 1.15.5 gives, or why there are none. Some end its process."""
    while True:
        ours, theirs = multiprocessing.Pipe()
        multiprocessing.get_context("fork").Process(target=_serve, args=(theirs,), daemon=True).start()
        theirs.close()
        for seed in seeds:
            ours.send(seed)
            try:
                yield seed, ours.recv()
            except EOFError:
                yield seed, "crashes or hangs"
                break


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--output", type=Path, default=RECORDING)
    options = parser.parse_args()
    load_reference()
    sections = {}
    for seed, texts in observations(itertools.count(options.first)):
        if isinstance(texts, set) and len(texts) == 1:
            sections[str(seed)] = texts.pop()
        else:
            reason = texts if isinstance(texts, str) else "does not repeat its own result"
            print(f"seed {seed} is left out, since 1.15.5 {reason}", flush=True)
        if len(sections) == options.count:
            break
    write_sections(options.output, sections, sections)


if __name__ == "__main__":
    main()
