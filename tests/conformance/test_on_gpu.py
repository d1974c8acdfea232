"""A sample of the cases prints the same on a simulated GPU. With EVERY=1, all do, on both kinds."""

import os

import pytest

from evergraph.platform import process
from tests.conformance.on_gpu import BAD_INDICES, all_cases, difference
from tests.simulated_gpu import KINDS, simulated_gpu

ALL = [
    pytest.param(topic, case, kind, id=f"{topic.name}-{case}-{kind}")
    for topic, case in all_cases()
    for kind in KINDS
]
SAMPLE = [each for each in ALL if "{0.name}::{1}".format(*each.values) in BAD_INDICES]


@pytest.mark.parametrize(("topic", "case", "kind"), ALL if os.environ.get("EVERY") else SAMPLE)
def test_prints_what_tensorflow_printed(topic, case, kind):
    process.prepare()
    with simulated_gpu(kind):
        fault = difference(topic, case)
    if fault:
        pytest.fail(fault, pytrace=False)
