"""Record what conformance cases print on TensorFlow 1.15.5: $TF1_PYTHON -m tests.conformance.record"""

import argparse
import contextlib
import re
import sys
import textwrap

from tests.conformance.topics import CaseFailed, all_topics
from tests.recordings import load_reference, read_sections, write_sections


def watch_op_types(tf):
    """A set that gains the type of every op made from now on."""
    seen = set()
    construct = tf.Operation.__init__

    def watched(self, *args, **kwargs):
        construct(self, *args, **kwargs)
        seen.add(self.type)

    tf.Operation.__init__ = watched
    return seen


def record(topic, cases, seen):
    """Record the given cases, keep the topic's other recordings, and return whether all ran."""

    @contextlib.contextmanager
    def listing_op_types():
        yield
        listing = textwrap.fill(" ".join(sorted(topic.op_types() | seen)), 110)
        if listing:
            topic.op_listing.write_text(listing + "\n")

    if cases == topic.cases and topic.op_listing.exists():
        topic.op_listing.unlink()
    sections, all_ran = read_sections(topic.recording), True
    for case in cases:
        try:
            printed = topic.run(case, around=listing_op_types)
            if not printed.strip():
                raise CaseFailed("printed nothing")
            sections[case] = printed
        except CaseFailed as error:
            print(f"NOT RECORDED {topic.name}::{case}\n{error}")
            all_ran = False
    write_sections(topic.recording, sections, topic.cases)
    print(f"{topic.name}: {len(cases)} cases")
    return all_ran


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", default="", help="a regular expression over group/topic::case")
    pattern = parser.parse_args().k
    tf = load_reference()
    tf.contrib.layers  # noqa: B018 (it loads lazily and slowly, so do that once, before forking)
    seen = watch_op_types(tf)
    outcomes = []
    for topic in all_topics():
        cases = [case for case in topic.cases if re.search(pattern, f"{topic.name}::{case}")]
        if cases:
            outcomes.append(record(topic, cases, seen))
    if not outcomes:
        return f"No case matches {pattern!r}."
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
