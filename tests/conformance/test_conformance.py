"""Each conformance case prints what it printed on TensorFlow 1.15.5."""

import pytest

from evergraph import tf
from tests.conformance.topics import CaseFailed, all_topics
from tests.recordings import read_sections

CASES = [
    pytest.param(topic, case, id=f"{topic.name}-{case}") for topic in all_topics() for case in topic.cases
]


@pytest.fixture(scope="module", autouse=True)
def ready_to_fork():
    """The first session makes forking safe, and loads what each case would otherwise load again."""
    tf.Session(config=tf.ConfigProto()).close()


@pytest.mark.parametrize(("topic", "case"), CASES)
def test_prints_what_tensorflow_printed(topic, case):
    expected = read_sections(topic.recording)
    assert case in expected, "The case has no recording: see docs/testing.md."
    try:
        fault = topic.first_difference(topic.run(case), expected[case])
    except CaseFailed as error:
        fault = str(error)
    if fault:
        pytest.fail(fault, pytrace=False)
