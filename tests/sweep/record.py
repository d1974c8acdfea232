"""Record the sweep's rows on TensorFlow 1.15.5: $TF1_PYTHON -m tests.sweep.record"""

import argparse
import re
import sys

from tests.recordings import load_reference, read_sections, write_sections
from tests.sweep.rows import read_table, recording_path, table_names


def show(label, call):
    print(f"  {label}: {call.facts.get('static', '')}")
    for name, detail in call.details.items():
        print(f"    {name}: {detail}")


def record(table, pattern, verbose):
    """Record the matching rows, keep the others, and yield for each whether it computed anything."""
    from tests.sweep.observe import as_recording, make_calls

    rows, sections = read_table(table), read_sections(recording_path(table))
    for name in filter(re.compile(pattern).search, rows):
        if verbose:
            print(f"{table}::{name}", flush=True)
        calls = make_calls(rows[name])
        if verbose:
            for label, call in calls.items():
                show(label, call)
        computed = any("y0" in call.facts for call in calls.values())
        if computed:
            sections[name] = str(as_recording(calls))
        else:
            print(f"NOT RECORDED {table}::{name}: no call gave a value")
            show(*next(iter(calls.items())))
        yield computed
    write_sections(recording_path(table), sections, rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=table_names(), help="names of tables; all by default")
    parser.add_argument("-k", default="", help="a regular expression over the rows' names")
    parser.add_argument("-v", action="store_true", help="print ops, values and errors in full")
    options = parser.parse_args()
    load_reference()
    outcomes = [ok for table in options.tables for ok in record(table, options.k, options.v)]
    print(f"recorded {sum(outcomes)} of {len(outcomes)} rows")
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
