"""Programs from Windows, which read files by paths that Linux does not find."""

import ast
import os
import re
import sys
from glob import glob
from pathlib import Path

import pytest

from evergraph.legacy.shims import backslashes, windows_paths
from evergraph.legacy.shims.reporting import ShimWarning
from tests.legacy.test_shims import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Other systems ignore the case themselves.")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "Data").mkdir()
    for name in ("Data/net.TXT", "twin", "TWIN"):
        (tmp_path / name).write_text("shipped")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(backslashes, "_as_written", {})


def execute(code):
    names = {"os": os, "re": re, "glob": glob, "Path": Path}
    exec(compile(backslashes.rewritten(windows_paths.rewritten(ast.parse(code))), "old.py", "exec"), names)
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


@pytest.mark.filterwarnings("ignore:This path has backslashes")
@pytest.mark.parametrize(
    "built",
    [
        r"'data\\net.TXT'",
        r"os.getcwd() + '\\Data' + '\\' + 'net.TXT'",
        r"os.path.join('.\\data\\', 'net.TXT')",
        r"'%s\\net.%s' % ('Data', 'TXT')",
        r"'{}\\net.TXT'.format('data')",
        r"f'{os.curdir}\\data\\net.TXT'",
        r"'\\'.join(['Data', 'net.TXT'])",
        r"glob('.\\Da*\\*.TXT')[0]",
    ],
)
def test_a_path_with_backslashes_is_found_however_it_was_built(built):
    assert execute(f"path = {built}\ntext = Path(path).read_text()") == "shipped"


@pytest.mark.filterwarnings("ignore:This path has backslashes")
def test_a_file_is_written_into_its_folder_and_listed_with_backslashes(tmp_path):
    code = r"""
os.mkdir('data\\cat')
Path('data\\cat\\' + '1.jpg').touch()
text = [path.split('\\') for path in [*glob('data\\*\\*.jpg'), 'IMG/a.jpg', 'C:\\IMG\\a.jpg']]
"""
    assert execute(code) == [["data", "cat", "1.jpg"], ["IMG/a.jpg"], ["C:", "IMG", "a.jpg"]]
    assert (tmp_path / "Data/cat/1.jpg").exists()


@pytest.mark.parametrize(
    "text",
    [
        r"r'Data\d+'",
        r"r'Data\d'",
        r"r'Data\.csv'",
        r"r'Data\s*'",
        r"re.compile(r'Data\tab').pattern",
        r"r'C:\Data\a.jpg'.replace('Data\\', '')",
        r"'absent\\net.txt'",
        r"'twin\\net.txt'",
        r"'Data\\kept'",
        r"'Data\\kept' + '/new.txt'",
        r"b'Data\\net.TXT'",
    ],
)
def test_other_text_and_names_that_are_on_disk_keep_their_backslashes(text, tmp_path):
    (tmp_path / "Data/kept").mkdir()
    (tmp_path / "Data\\kept").mkdir()
    assert execute(f"text = {text}") == eval(text)


@pytest.mark.parametrize("python", ["2", "3"])
def test_it_is_a_shim_for_both_pythons(tmp_path, python):
    source = r"path = 'data\\' + 'net.TXT'; print(open('data/net.txt').read() + open(path).read())"
    done = run(tmp_path, source, "-m", "evergraph", "run", "--python", python)
    assert done.stdout == "shippedshipped\n", done.stderr
