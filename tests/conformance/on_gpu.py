"""Comparing conformance cases, run on a GPU, with what 1.15.5 printed on a CPU."""

from tests.conformance.topics import CaseFailed, all_topics
from tests.recordings import read_sections

# These print what is true only of a machine without a GPU.
WITHOUT_GPU = set()


def comparable_cases():
    found = [(topic, case) for topic in all_topics() for case in topic.cases]
    return [(topic, case) for topic, case in found if f"{topic.name}::{case}" not in WITHOUT_GPU]


def difference(topic, case):
    try:
        return topic.first_difference(topic.run(case), read_sections(topic.recording)[case])
    except CaseFailed as error:
        return str(error)
