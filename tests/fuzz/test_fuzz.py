import pytest

from tests.fuzz.observe import differences, observe
from tests.fuzz.record import RECORDING
from tests.recordings import read_sections

RECORDED = read_sections(RECORDING)


@pytest.mark.parametrize("seed", RECORDED)
def test_random_graph_matches_the_recording(seed):
    assert differences(int(seed), RECORDED[seed]) == []


def test_a_branch_kept_alive_through_a_variables_switch_does_not_hold_back_its_write(monkeypatch):
    monkeypatch.setenv("EVERGRAPH_REWRITES", "off")
    plain = observe(902639)
    monkeypatch.delenv("EVERGRAPH_REWRITES")

    assert not differences(902639, plain)
