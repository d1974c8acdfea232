"""Record random graphs on TensorFlow 1.15.5: $TF1_PYTHON -m tests.fuzz.record"""

import argparse
from pathlib import Path

from tests.recordings import load_reference, write_sections

RECORDING = Path(__file__).with_name("quick.expected")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--output", type=Path, default=RECORDING)
    options = parser.parse_args()
    tf = load_reference()
    from tests.fuzz.observe import observe

    sections, seed = {}, options.first
    while len(sections) < options.count:
        try:
            sections[str(seed)] = observe(seed)
        except (TypeError, LookupError, tf.errors.OpError) as error:
            # For one, it cannot differentiate a resource variable that is read in a branch in a loop.
            print(f"seed {seed} is left out, since 1.15.5 fails: {str(error).splitlines()[0]}", flush=True)
        seed += 1
    write_sections(options.output, sections, sections)


if __name__ == "__main__":
    main()
