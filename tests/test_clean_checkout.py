from types import SimpleNamespace

import pytest

from tests.clean_checkout import CleanCheckout


@pytest.mark.parametrize(
    ("name", "in_ci", "fails"),
    [
        ("est/checkpoint", "", True),
        ("old.txt", "1", True),
        ("old.txt", "", False),
        ("new.py", "1", True),
        ("new.py", "", False),
        ("__pycache__/old.pyc", "1", False),
        (".pytest_cache/nodeids", "1", False),
    ],
)
def test_writing_into_the_checkout_fails_the_session(tmp_path, monkeypatch, name, in_ci, fails):
    monkeypatch.setenv("CI", in_ci)
    (tmp_path / "old.txt").write_text("old")
    plugin, session = CleanCheckout(tmp_path), SimpleNamespace(exitstatus=0)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("written")

    plugin.pytest_sessionfinish(session)

    assert bool(session.exitstatus) == fails


def test_this_session_is_watched(request):
    is_worker = hasattr(request.config, "workerinput")
    assert request.config.pluginmanager.has_plugin("clean_checkout") != is_worker
