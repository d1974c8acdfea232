import pytest

from tests.fuzz.observe import differences
from tests.fuzz.record import RECORDING
from tests.recordings import read_sections

RECORDED = read_sections(RECORDING)


@pytest.mark.parametrize("seed", RECORDED)
def test_random_graph_matches_the_recording(seed):
    assert differences(int(seed), RECORDED[seed]) == []
