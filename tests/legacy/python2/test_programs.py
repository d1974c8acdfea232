"""Python 2 programs print what they printed on Python 2.7."""

import json
import subprocess
import sys

import pytest

from tests.legacy.python2.record import PROGRAMS
from tests.recordings import same_text

EVERGRAPH = [sys.executable, "-m", "evergraph"]


def run(folder, *arguments, files=None):
    for name, text in (files or {}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return subprocess.run([*EVERGRAPH, *arguments], cwd=folder, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_prints_what_python_2_printed(program, tmp_path):
    done = run(tmp_path, "run", program)

    got, want = done.stdout.split("\n"), program.with_suffix(".expected").read_text("utf-8").split("\n")
    tolerance = 1e-4 if program.stem == "trainer" else 0
    assert (done.returncode, len(got)) == (0, len(want)), done.stderr
    assert [
        (a, b) for a, b in zip(got, want) if not (a == b or (tolerance and same_text(a, b, tolerance, 0)))
    ] == []
    assert done.stderr.count("runs as Python 2") == 1
    assert not list(program.parent.rglob("__pycache__"))


def test_a_traceback_has_only_the_programs_own_lines(tmp_path):
    files = {
        "main.py": "import lib\nprint lib.ratio(1,\n    0)\n",
        "lib.py": "def ratio(a, b):\n\treturn a / b\n",
    }
    with pytest.raises(ZeroDivisionError) as todays:
        1 // 0  # noqa: B018

    done = run(tmp_path, "run", "main.py", files=files)

    assert [line.strip() for line in done.stderr.splitlines()[2:] if "^" not in line] == [
        f'File "{tmp_path / "main.py"}", line 2, in <module>',
        "print lib.ratio(1,",
        f'File "{tmp_path / "lib.py"}", line 2, in ratio',
        "return a / b",
        f"ZeroDivisionError: {todays.value}",
    ]
    assert done.returncode == 1


@pytest.mark.parametrize(("options", "printed"), [([], "2.5\n"), (["--python", "2"], "2\n")])
def test_the_option_decides_where_the_code_does_not(options, printed, tmp_path):
    done = run(tmp_path, "run", *options, "main.py", files={"main.py": "print(5 / 2)", "stray.py": "print 1"})

    assert (done.stdout, done.stderr) == (printed, "")


def test_as_python_3_nothing_is_translated_and_the_error_gives_the_option(tmp_path):
    done = run(tmp_path, "run", "--python", "3", "main.py", files={"main.py": "xrange(1)"})

    assert "NameError" in done.stderr and "pass --python 2" in done.stderr


def test_a_mixed_project_runs_each_file_as_what_parses_it(tmp_path):
    files = {
        "new.py": "import old, both\nprint(f'{both.HALF}')",
        "old.py": "print 5 / 2",
        "both.py": "HALF = 5 / 2",
    }

    done = run(tmp_path, "run", "new.py", files=files)

    assert done.stdout == "2\n2.5\n" and "old.py has Python 2's syntax" in done.stderr


def test_a_module_that_runs_with_m_decides_for_its_package(tmp_path):
    files = {"pack/__init__.py": "HALF = 5 / 2", "pack/main.py": "import pack\nprint pack.HALF, __name__"}

    assert run(tmp_path, "run", "-m", "pack.main", files=files).stdout == "2 __main__\n"


def test_spawned_children_run_the_script_as_python_2(tmp_path):
    script = """import multiprocessing
def half(x): return x / 2
if __name__ == "__main__":
    print multiprocessing.get_context("spawn").Pool(1).map(half, [5])
"""
    done = run(tmp_path, "run", "main.py", files={"main.py": script})

    assert (done.stdout, done.stderr.count("runs as Python 2")) == ("[2]\n", 1)


def test_a_shell_script_may_ask_for_python2(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    files = {"main.py": "print(5 / 2)", "run.sh": "python2.7 main.py"}

    assert run(tmp_path, "exec", "/bin/sh", "run.sh", files=files).stdout == "2\n"


def test_a_notebook_is_decided_as_a_whole(tmp_path):
    sources = [
        "half = 5 / 2",
        "%time rows = range(half)",
        "print rows",
        "from __future__ import division",
        "print 5 / 2",
    ]
    cells = [{"cell_type": "code", "source": x} for x in sources]
    script = f"""from IPython.core.interactiveshell import InteractiveShell
for cell in {sources!r}:
    InteractiveShell.instance().run_cell(cell)
"""
    command = "env", f"IPYTHONDIR={tmp_path}", "JPY_SESSION_NAME=old.ipynb", sys.executable, "-c", script

    done = run(tmp_path, "exec", *command, files={"old.ipynb": json.dumps({"cells": cells})})

    assert done.stdout.splitlines()[-2:] == ["[0, 1]", "2.5"] and "old.ipynb, cell 3," in done.stderr


@pytest.mark.parametrize(
    "content",
    [b"\xef\xbb\xbfprint '\xc3\xa9'\r\nif 1:\r\n\tpass", b"# coding: latin-1\rprint u'\xe9'\r\x0c\r"],
    ids=["a mark and CRLF", "Latin-1 and CR"],
)
def test_files_as_editors_saved_them(content, tmp_path):
    assert run(tmp_path, "run", "main.py", files={"main.py": content}).stdout == "é\n"


def test_a_mistake_is_a_syntax_error_at_its_line(tmp_path):
    done = run(
        tmp_path, "run", "main.py", files={"main.py": "print 1\nimport lib", "lib.py": "print 1\nif x\n"}
    )

    assert 'lib.py", line 2' in done.stderr and "SyntaxError: invalid syntax for Python 2" in done.stderr


def test_exec_refuses_what_it_cannot_assign(tmp_path):
    done = run(
        tmp_path, "run", "main.py", files={"main.py": "def f():\n x = 1\n exec 'x = 2'\n print x\nf()"}
    )

    assert done.stdout == "" and "cannot let `exec` assign x" in done.stderr
