import shlex

import pytest
from typer.testing import CliRunner

from evergraph.cli import app
from tests.stored_models import example, models  # noqa: F401


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `evergraph` in this process and in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVERGRAPH_SHIMS", "off")

    def run(line, status=0):
        import tensorflow as tf

        tf.reset_default_graph()
        result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
