"""For each op that no sweep row checks, a case that does: python -m tests.conformance.checked_ops

A case checks an op if it runs the op, and prints something else once the op's results are spoiled. An op that
gives a handle or a dataset only has to run.
"""

import argparse
import contextlib
import functools
import itertools
import re
import signal
import sys
import tempfile
from pathlib import Path

import evergraph
from tests.conformance.topics import HERE, CaseFailed, all_topics
from tests.recordings import read_sections
from tests.running_ops import claimed_by_tests, ops_that_run, spoiling

TABLE = HERE / "checked_ops.tsv"
# A run that waits for a spoiled op may wait for ever.
_PATIENCE_SECONDS = 20


def read_table():
    """The topic and the case for each op type."""
    rows = (line.split("\t") for line in TABLE.read_text().splitlines())
    return {op_type: (topic, case) for op_type, topic, case in rows}


def _outcome(topic, case, watch):
    """Whether the case prints what 1.15.5 did, and the set that `watch()` collects meanwhile."""
    with tempfile.TemporaryDirectory() as folder:
        note = Path(folder, "ops")

        @contextlib.contextmanager
        def around():
            signal.alarm(_PATIENCE_SECONDS)
            with watch() as seen:
                yield
            note.write_text(" ".join(seen))

        try:
            printed = topic.run(case, around=around)
        except CaseFailed:
            return False, set()
        agrees = not topic.first_difference(printed, read_sections(topic.recording)[case])
        return agrees, set(note.read_text().split())


def _search(op_types):
    """Each op type for which a case is found, with the topic and that case."""
    wanted, topics = set(op_types), {topic: topic.op_types() for topic in all_topics()}
    # The ops in a topic's graphs on 1.15.5 say where it is worth looking.
    while topics := {topic: built & wanted for topic, built in topics.items() if built & wanted}:
        topic = max(topics, key=lambda topic: len(topics[topic]) / len(topic.cases))
        built = topics.pop(topic)
        for case in itertools.takewhile(lambda _, built=built: built & wanted, topic.cases):
            agrees, ran = _outcome(topic, case, ops_that_run)
            for op_type in sorted(ran & wanted) if agrees else ():
                if _outcome(topic, case, functools.partial(spoiling, op_type)) != (True, {op_type}):
                    wanted.remove(op_type)
                    yield op_type, (topic.name, case)


def _write_table(table):
    TABLE.write_text("".join("\t".join([op_type, *table[op_type]]) + "\n" for op_type in sorted(table)))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("-k", required=True, help="a regular expression over the op types to find cases for")
    pattern = parser.parse_args().k
    evergraph.install(shims=False)
    from evergraph import all_ops, tf  # noqa: F401
    from evergraph.ops.core import DEFINITIONS
    from tests.sweep.coverage import unchecked_by_the_sweep

    tf.Session().close()  # This makes forking safe.
    named = {op_type for op_type in DEFINITIONS if re.fullmatch(pattern, op_type)}
    wanted = unchecked_by_the_sweep(named - claimed_by_tests())
    table = {op_type: where for op_type, where in read_table().items() if op_type not in named}
    _write_table(table)
    for op_type, where in _search(wanted):
        table[op_type] = where
        _write_table(table)
    if missing := wanted - table.keys():
        return "No case checks: " + " ".join(sorted(missing))
    return 0


if __name__ == "__main__":
    sys.exit(main())
