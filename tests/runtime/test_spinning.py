"""How long OpenMP's threads spin is settled when evergraph is imported."""

import importlib
import os

import pytest

import evergraph
from evergraph.platform import threads


@pytest.mark.parametrize(
    ("given", "running", "expected"),
    [
        ({}, 1, threads.SPINS_WHEN_IDLE),
        ({}, 9999, threads.SPINS_WHEN_BUSY),
        ({}, None, threads.SPINS_WHEN_BUSY),
        ({"GOMP_SPINCOUNT": threads.SPINS_WHEN_IDLE}, 9999, threads.SPINS_WHEN_BUSY),
        ({"GOMP_SPINCOUNT": "7"}, 1, "7"),
        ({"OMP_WAIT_POLICY": "active"}, 1, None),
    ],
)
def test_spinning_follows_the_load_unless_the_user_chose(monkeypatch, tmp_path, given, running, expected):
    monkeypatch.setattr(threads, "_LOAD", tmp_path / "loadavg")
    if running:
        (tmp_path / "loadavg").write_text(f"0.1 0.2 0.3 {running}/10000 77\n")
    monkeypatch.setattr(os, "environ", dict(given))

    importlib.reload(evergraph)

    assert os.environ.get("GOMP_SPINCOUNT") == expected
