"""The sweep's convolutions are mostly small enough for a shortcut, so they are tried without any too."""

import pytest

from evergraph.ops.nn import conv_calls
from tests.sweep import test_sweep

ROWS = [(table, name) for table, name in test_sweep.ROWS if "conv" in table or name.startswith("conv")]


@pytest.mark.parametrize(("table", "name"), ROWS)
def test_rows_agree_without_shortcuts(monkeypatch, table, name):
    monkeypatch.setattr(conv_calls, "_shortcuts", lambda *_: {})
    monkeypatch.setattr("evergraph.ops.nn.conv_ops.prepare", conv_calls.prepare.__wrapped__)

    test_sweep.test_row(table, name)
