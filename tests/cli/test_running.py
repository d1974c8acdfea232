import os
import re
import signal
import subprocess
import sys
import textwrap
import zipapp
from pathlib import Path

import pytest

import evergraph

EVERGRAPH = [sys.executable, "-m", "evergraph"]
# Asking for the spec shows that the hook is in place, without the seconds that importing torch takes.
HOOKED = "import importlib.util; print(type(importlib.util.find_spec('tensorflow').loader).__module__)"
REPORT = """
    import sys
    print(__name__, sys.modules["__main__"].__dict__ is globals(), __file__, __package__, sys.argv, sys.path)
"""


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, source):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(textwrap.dedent(source))


def call(*command, **options):
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)


def test_version():
    assert call(*EVERGRAPH, "--version").stdout == f"evergraph {evergraph.__version__}\n"


@pytest.mark.parametrize("program", [["app/__main__.py"], ["app"], ["app.zip"], ["-m", "app"]])
def test_a_program_sees_what_python_would_show_it(program):
    write("app/__main__.py", REPORT)
    zipapp.create_archive("app", "app.zip")
    arguments = [*program, "--help", "-m", "--", "two words", "--full-traceback"]

    ours, pythons = call(*EVERGRAPH, "run", *arguments), call(sys.executable, *arguments)

    assert ours.stdout.startswith("__main__ True")
    assert ours.stdout == pythons.stdout


@pytest.mark.parametrize(("source", "status"), [("exit(7)", 7), ("exit('why')", 1), ("def broken(", 1)])
def test_the_exit_status_is_the_programs(source, status):
    write("script.py", source)
    assert call(*EVERGRAPH, "run", "script.py").returncode == status


@pytest.mark.parametrize(("header", "encoding"), [("# coding: latin-1", "latin-1"), ("", "utf-8-sig")])
def test_source_encodings_are_honoured(header, encoding):
    Path("script.py").write_bytes(f"{header}\r\nprint(ascii('caf\u00e9'))\r\n".encode(encoding))
    assert call(*EVERGRAPH, "run", "script.py").stdout == "'caf\\xe9'\n"


def test_a_missing_script_or_command_is_named():
    script, command = call(*EVERGRAPH, "run", "absent.py"), call(*EVERGRAPH, "exec", "./absent")
    assert (script.returncode, command.returncode) == (2, 127)
    assert "absent.py" in script.stderr
    assert command.stderr == "evergraph: cannot run ./absent: No such file or directory\n"


def test_ctrl_c_reaches_the_program():
    source = """
        import time
        try:
            print("ready", flush=True)
            time.sleep(60)
        finally:
            print("cleaned up")
    """
    write("script.py", source)
    with subprocess.Popen(
        [*EVERGRAPH, "run", "script.py"],
        stdout=subprocess.PIPE,
        text=True,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(signal.SIGINT)
        assert process.stdout.read() == "cleaned up\n"
    assert process.returncode == -signal.SIGINT


def test_child_processes_have_the_hook():
    source = f"""
        import multiprocessing, subprocess, sys
        if __name__ == "__main__":
            for method in ["fork", "spawn", "forkserver"]:
                child = multiprocessing.get_context(method).Process(target=exec, args=({HOOKED!r}, {{}}))
                child.start()
                child.join()
            subprocess.run([sys.executable, "-c", {HOOKED!r}])
    """
    write("script.py", source)
    assert call(*EVERGRAPH, "run", "script.py").stdout.split() == ["evergraph.legacy.hook"] * 4


def test_exec_hooks_the_pythons_of_a_shell_script():
    done = call(*EVERGRAPH, "exec", "sh", "-c", 'yes | head -1; "$0" -c "$1"; exit 3', sys.executable, HOOKED)
    assert (done.stdout, done.stderr, done.returncode) == ("y\nevergraph.legacy.hook\n", "", 3)


def test_exec_leaves_a_python_without_evergraph_alone(tf1_python, monkeypatch):
    from evergraph.legacy.launch import hooked_environment

    monkeypatch.delenv("PYTHONPATH", raising=False)
    done = call(tf1_python, "-c", HOOKED, env=hooked_environment(False))
    assert (done.stdout, done.stderr) == ("_frozen_importlib_external\n", "")


def test_an_existing_sitecustomize_still_runs(monkeypatch):
    write("site/sitecustomize.py", "ANSWER = 42")
    write("script.py", f"import sys; print(sys.modules['sitecustomize'].ANSWER); {HOOKED}")
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("site"), prepend=os.pathsep)
    assert call(*EVERGRAPH, "run", "script.py").stdout.split() == ["42", "evergraph.legacy.hook"]


def test_tracebacks_end_at_the_users_line_unless_asked():
    source = """
        from evergraph.platform.compat import as_bytes
        def convert():
            as_bytes(3)
        try:
            convert()
        except TypeError as error:
            raise ValueError("second") from error
    """
    write("script.py", source)

    short = call(*EVERGRAPH, "run", "script.py").stderr
    full = call(*EVERGRAPH, "run", "--full-traceback", "script.py").stderr

    assert re.search(r"in convert\n    as_bytes\(3\)\n( +~+\^+\n)?TypeError: Expected binary", short)
    assert short.endswith("ValueError: second\n")
    assert "compat.py" not in short
    assert "compat.py" in full
