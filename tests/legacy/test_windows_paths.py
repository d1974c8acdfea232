"""Programs from Windows, which read files by paths that Linux does not find."""

import ast
import sys

import pytest

from evergraph.legacy.shims import windows_paths
from evergraph.legacy.shims.reporting import ShimWarning
from tests.legacy.test_shims import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Other systems ignore the case themselves.")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "Data").mkdir()
    for name in ("Data/net.TXT", "twin", "TWIN"):
        (tmp_path / name).write_text("shipped")
    monkeypatch.chdir(tmp_path)


def execute(code):
    names = {}
    exec(compile(windows_paths.rewritten(ast.parse(code)), "old.py", "exec"), names)
    return names.get("text")


def test_a_read_finds_the_file_and_says_so():
    with pytest.warns(ShimWarning, match="is spelled ./Data/net.TXT on disk"):
        assert execute(r"with open('.\\data\\Net.txt', 'r') as file: text = file.read()") == "shipped"


def test_a_write_never_goes_to_the_other_file_and_is_what_is_read_next(tmp_path):
    code = "with open('Data/net.txt', 'w') as file: file.write('new')\n"
    assert execute(code + "with open('Data/net.txt') as file: text = file.read()") == "new"
    assert (tmp_path / "Data/net.TXT").read_text() == "shipped"


@pytest.mark.parametrize("path", ["Twin", "data/absent.txt", "twin/net.txt"])
def test_no_file_is_guessed(path):
    with pytest.raises(OSError, match=path):
        execute(f"open({path!r})")


@pytest.mark.parametrize("python", ["2", "3"])
def test_it_is_a_shim_for_both_pythons(tmp_path, python):
    done = run(tmp_path, r"print(open('data\\net.txt').read())", "-m", "evergraph", "run", "--python", python)
    assert done.stdout == "shipped\n", done.stderr
