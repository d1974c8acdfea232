"""Compare random pipelines with TensorFlow 1.15.5: python -m tests.fuzz.pipelines.compare 2000"""

import argparse
import os
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import evergraph
from tests.recordings import read_sections


def count_differing(recorded):
    evergraph.install()
    from tests.fuzz.pipelines.observe import observe

    count = 0
    for seed, wanted in recorded.items():
        try:
            (got,) = observe(int(seed))
        except Exception:
            got = traceback.format_exc(limit=-3)
        if got != wanted:
            count += 1
            print(f"seed {seed}: {wanted}but evergraph: {got}", flush=True)
    print(f"{count} of {len(recorded)} pipelines differ")
    return count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--keep", type=Path, help="a file for 1.15.5's results, which is used if it exists")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = options.keep or Path(folder, "pipelines.expected")
        if not path.exists():
            if "TF1_PYTHON" not in os.environ:
                parser.error("this needs TensorFlow 1.15.5: export TF1_PYTHON=$(tools/install-reference)")
            recorder = [os.environ["TF1_PYTHON"], "-m", "tests.fuzz.pipelines.record", f"--output={path}"]
            subprocess.run([*recorder, f"--first={options.first}", f"--count={options.count}"], check=True)
        return bool(count_differing(read_sections(path)))


if __name__ == "__main__":
    sys.exit(main())
