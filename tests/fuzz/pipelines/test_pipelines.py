import pytest

from tests.fuzz.pipelines.observe import observe
from tests.fuzz.pipelines.record import RECORDING
from tests.recordings import read_sections

RECORDED = read_sections(RECORDING)


@pytest.mark.parametrize("seed", RECORDED)
def test_random_pipeline_matches_the_recording(seed):
    assert observe(int(seed)) == [RECORDED[seed]]
