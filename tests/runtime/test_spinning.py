"""How long OpenMP's threads spin is settled when evergraph is imported."""

import importlib
import os

import pytest

import evergraph


@pytest.mark.parametrize(
    ("given", "expected"),
    [({}, "2000"), ({"GOMP_SPINCOUNT": "7"}, "7"), ({"OMP_WAIT_POLICY": "active"}, None)],
)
def test_spinning_is_short_unless_the_user_chose_otherwise(monkeypatch, given, expected):
    monkeypatch.setattr(os, "environ", dict(given))

    importlib.reload(evergraph)

    assert os.environ.get("GOMP_SPINCOUNT") == expected
