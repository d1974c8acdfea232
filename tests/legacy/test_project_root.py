"""`run`, `check` and `requirements` agree on where a project's own modules are."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from evergraph.inspection.check import check_paths
from evergraph.inspection.requirements import requirements_of
from evergraph.legacy.project import folders_above

TRAIN = """
try:
    import optional
except ImportError:
    print("no optional")
import json, settings
from speech.model import SIZE
print(SIZE, settings.RATE, json.dumps(1))
"""


@pytest.fixture
def clone(tmp_path, monkeypatch):
    def write(files):
        for name, text in {".git/HEAD": "", **files}.items():
            (tmp_path / "clone" / name).parent.mkdir(exist_ok=True, parents=True)
            (tmp_path / "clone" / name).write_text(text)
        monkeypatch.chdir(tmp_path / "clone/code/scripts")
        return tmp_path / "clone"

    return write


def run():
    command = [sys.executable, "-m", "evergraph", "run", "train.py"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def failures():
    return [each.name for each in check_paths([Path("train.py")])[0] if each.verdict.is_failure]


def test_modules_above_the_script_are_found_and_hide_nothing(clone):
    files = {"speech/model.py": "import yaml\nSIZE = 3", "code/settings.py": "RATE = 8"}
    root = clone({"code/scripts/train.py": TRAIN, "code/json.py": "1 / 0", "optional.py": "", **files})

    done = run()

    assert done.stdout == "no optional\n3 8 1\n", done.stderr
    assert f"speech is in {root}, which evergraph adds to sys.path" in done.stderr
    assert failures() == []
    assert requirements_of(Path("train.py"))[1:] == ["pyyaml"]


def test_a_module_above_a_script_of_python_2_is_translated(clone):
    clone({"code/scripts/train.py": "import half\nprint half.N", "half.py": "N = 3 / 2"})

    assert run().stdout == "1\n"


def test_nothing_is_imported_from_above_the_repository(clone, tmp_path):
    clone({"code/scripts/train.py": "import stranger"})
    (tmp_path / "stranger.py").touch()

    assert "No module named 'stranger'" in run().stderr
    assert failures() == ["stranger"]


def test_the_search_ends_at_a_folder_of_another_user(tmp_path, monkeypatch):
    (tmp_path / "shared/clone/code").mkdir(parents=True)
    stat = Path.stat

    def with_another_owner(path, **options):
        found = stat(path, **options)
        return os.stat_result((*found[:4], found.st_uid + (path.name == "shared"), *found[5:]))

    monkeypatch.setattr(Path, "stat", with_another_owner)

    assert folders_above(tmp_path / "shared/clone/code", tmp_path) == [tmp_path / "shared/clone"]


@pytest.mark.skipif(sys.platform == "win32", reason="Links need a privilege there.")
def test_a_link_to_a_folder_is_the_projects_own_package(clone, tmp_path):
    root = clone({"code/scripts/train.py": "from nets.model import SIZE"})
    (tmp_path / "library").mkdir()
    (tmp_path / "library/model.py").write_text("import yaml\nSIZE = 3")
    (root / "code/scripts/nets").symlink_to(tmp_path / "library")

    assert failures() == []
    assert requirements_of(Path("train.py"))[1:] == ["pyyaml"]
