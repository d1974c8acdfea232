import contextlib
import shutil

import pytest

from tests.docs.pages import ROOT
from tests.docs.terminal import Terminal


@pytest.fixture(scope="session")
def copied_checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__"), dirs_exist_ok=True)
    return folder


@pytest.fixture
def clone(copied_checkout, tmp_path):
    """A terminal in a copy of the repository."""
    with contextlib.closing(Terminal(copied_checkout, tmp_path)) as terminal:
        yield terminal


@pytest.fixture
def elsewhere(tmp_path):
    """A terminal in an empty folder."""
    (tmp_path / "work").mkdir()
    with contextlib.closing(Terminal(tmp_path / "work", tmp_path)) as terminal:
        yield terminal
