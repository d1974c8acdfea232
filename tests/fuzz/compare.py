"""Compare random graphs with TensorFlow 1.15.5, which $TF1_PYTHON has: python -m tests.fuzz.compare 2000"""

import argparse
import os
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import evergraph
from tests.recordings import read_sections


def record(first, count, *flags):
    if "TF1_PYTHON" not in os.environ:
        sys.exit("This needs TensorFlow 1.15.5: export TF1_PYTHON=$(tools/install-reference)")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graphs.expected")
        options = ["--first", str(first), "--count", str(count), "--output", str(path), *flags]
        subprocess.run([os.environ["TF1_PYTHON"], "-m", "tests.fuzz.record", *options], check=True)
        return read_sections(path)


def compare(recorded):
    """Print each graph that differs, and return how many do."""
    evergraph.install()
    from tests.fuzz.observe import differences

    def problems_with(seed, text):
        try:
            return [f"  got:  {got}\n  want: {want}" for got, want in differences(int(seed), text)]
        except Exception:
            return [traceback.format_exc(limit=-3)]

    failures = 0
    for seed, text in recorded.items():
        problems = problems_with(seed, text)
        if not problems:
            continue
        # 1.15.5 now and then loses a race with a clip, and by default skips pure ops that nothing reads.
        for flags in [], ["--optimized"]:
            again = record(seed, 1, *flags).get(seed)
            if again and not problems_with(seed, again):
                print(f"seed {seed} agrees with a second recording", *flags, flush=True)
                break
        else:
            failures += 1
            print(f"seed {seed}", *problems, sep="\n", flush=True)
    print(f"{failures} of {len(recorded)} graphs differ")
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    return 1 if compare(record(options.first, options.count)) else 0


if __name__ == "__main__":
    sys.exit(main())
