"""A pytest plugin that fails the session if tests have written into the checkout."""

import os

import pytest

# Outside CI, a person may edit while the tests run.
_WRITTEN_BY_HAND = (".py", ".md")


def _contents(root):
    """The size and time of each file, and None for each folder. Dot folders are Git's and the tools'."""
    found = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name != "__pycache__" and not name.startswith(".")]
        found[folder] = None
        for path in (os.path.join(folder, name) for name in files):
            status = os.lstat(path)
            found[path] = status.st_size, status.st_mtime_ns
    return found


class CleanCheckout:
    def __init__(self, root):
        self._root, self._before, self._written = root, _contents(root), []

    def pytest_sessionfinish(self, session):
        after = _contents(self._root)
        if os.environ.get("CI"):
            self._written = sorted({path for path, _ in after.items() ^ self._before.items()})
        else:
            added = after.keys() - self._before.keys()
            self._written = sorted(path for path in added if not path.endswith(_WRITTEN_BY_HAND))
        if self._written:
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        if self._written:
            terminalreporter.section("written into the checkout while the tests ran", red=True)
            terminalreporter.line("\n".join([*self._written, "A test writes under tmp_path."]))
