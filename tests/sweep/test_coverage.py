"""Every op that evergraph defines runs in a test that compares its results."""

from evergraph import all_ops  # noqa: F401
from evergraph.ops.core import DEFINITIONS
from tests.conformance.checked_ops import read_table
from tests.conformance.topics import all_topics
from tests.running_ops import claimed_by_tests
from tests.sweep.coverage import unchecked_by_the_sweep


def test_every_op_is_checked():
    unchecked = unchecked_by_the_sweep(DEFINITIONS.keys() - read_table().keys() - claimed_by_tests())
    assert not unchecked, "See 'Op coverage' in docs/testing.md. No check runs: " + " ".join(
        sorted(unchecked)
    )


def test_the_cases_that_check_ops_exist():
    cases = {(topic.name, case) for topic in all_topics() for case in topic.cases}
    assert set(read_table().values()) <= cases
