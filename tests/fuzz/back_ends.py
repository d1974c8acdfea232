"""Compare random graphs on the two back ends: python -m tests.fuzz.back_ends 1000"""

import argparse
import os
import sys
import traceback

import evergraph


def differences_between_back_ends(seed):
    import tensorflow as tf

    from tests.fuzz.observe import differences, observe

    os.environ["EVERGRAPH_COMPILE"] = "off"
    try:
        in_python = observe(seed)
    except tf.errors.OpError as error:
        # A gradient's op may refuse a run, as on 1.15.5. Native code must then refuse it at the same op.
        print(f"seed {seed} is refused by {error.op.name}", flush=True)
        os.environ["EVERGRAPH_COMPILE"] = "always"
        try:
            observe(seed)
        except type(error) as other:
            return [] if other.op.name == error.op.name else [(other.op.name, error.op.name)]
        return [("no error", error.op.name)]
    os.environ["EVERGRAPH_COMPILE"] = "always"
    return differences(seed, in_python)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    evergraph.install()
    failures = 0
    for seed in range(options.first, options.first + options.count):
        try:
            found = differences_between_back_ends(seed)
        except Exception:
            found = [(traceback.format_exc(limit=-3), "")]
        if found:
            failures += 1
            print(
                f"seed {seed}",
                *(f"  native: {got}\n  Python: {want}" for got, want in found),
                sep="\n",
                flush=True,
            )
    print(f"{failures} of {options.count} graphs differ")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
