"""Each conformance case prints what it printed on TensorFlow 1.15.5."""

import contextlib

import pytest

import evergraph
from evergraph import tf
from evergraph.legacy.shims import applying  # noqa: F401 (loaded once, and not in each case's process)
from tests.conformance import checked_ops
from tests.conformance.topics import CaseFailed, all_topics
from tests.recordings import read_sections
from tests.running_ops import checks_ops

CASES = [
    pytest.param(topic, case, id=f"{topic.name}-{case}") for topic in all_topics() for case in topic.cases
]

# These show an error of 1.15.5 for what an earlier release took, and the shims take again.
SPARED_BY_SHIMS = {"case_reuse_leaks_into_optimizer"}
CHECKED_OPS = checked_ops.read_table()


@pytest.fixture(scope="module", autouse=True)
def ready_to_fork():
    """The first session makes forking safe, and loads what each case would otherwise load again."""
    tf.Session(config=tf.ConfigProto()).close()


@pytest.mark.parametrize(("topic", "case"), CASES)
def test_prints_what_tensorflow_printed(topic, case):
    expected = read_sections(topic.recording)
    assert case in expected, "The case has no recording: see docs/testing.md."
    op_types = {op_type for op_type, where in CHECKED_OPS.items() if where == (topic.name, case)}

    @contextlib.contextmanager
    def around():
        # Programs have the shims on. The other cases show that evergraph itself does not need them.
        if case == next(each for each in topic.cases if each not in SPARED_BY_SHIMS):
            evergraph.install(shims=True)
        with checks_ops(*op_types) if op_types else contextlib.nullcontext():
            yield

    try:
        fault = topic.first_difference(topic.run(case, around), expected[case])
    except CaseFailed as error:
        fault = str(error)
    if fault:
        pytest.fail(fault, pytrace=False)
