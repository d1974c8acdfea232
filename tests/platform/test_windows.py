"""What only Windows needs, with its refusals imitated."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
import tensorflow as tf
import typer

from evergraph.cli import running
from evergraph.legacy import launch
from evergraph.platform import files

WINDOWS = SimpleNamespace(platform="win32", executable=sys.executable)


@pytest.fixture
def readers(monkeypatch):
    """Each file refuses the first attempt to replace or remove it. Gives the names that have."""
    refused = set()

    def refusing(function):
        def change(*paths):
            if os.path.isfile(paths[-1]) and (name := os.path.basename(paths[-1])) not in refused:
                refused.add(name)
                raise PermissionError(13, "The file is in use")
            function(*paths)

        return change

    monkeypatch.setattr(files, "sys", WINDOWS)
    for name in ("replace", "remove"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    return refused


def test_saving_waits_for_a_reader_of_the_files(readers, session, tmp_path):
    variable, prefix = tf.Variable(1, name="v"), str(tmp_path / "model")
    saver = tf.train.Saver(max_to_keep=1)
    for value, step in (1, 1), (2, 2), (3, 2):
        variable.load(value)
        saver.save(session, prefix, step)

    assert {"checkpoint", "model-1.index", "model-2.index", "model-2.data-00000-of-00001"} <= readers
    assert tf.train.load_variable(str(tmp_path), "v") == 3
    assert not list(tmp_path.glob("model-1*"))


def test_a_reader_that_never_closes_is_an_error_and_the_old_file_stays(readers, monkeypatch, tmp_path):
    monkeypatch.setattr(files, "_SECONDS_FOR_READERS", -1)
    (tmp_path / "state").write_bytes(b"old")

    with pytest.raises(tf.errors.PermissionDeniedError, match="in use"), files.replacing(tmp_path / "state"):
        pass

    assert (tmp_path / "state").read_bytes() == b"old"


def test_exec_starts_the_python_on_the_path_with_utf8_output(monkeypatch, tmp_path):
    (python := tmp_path / "python").touch(0o755)
    started = []
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.setattr(running, "sys", WINDOWS)
    monkeypatch.setattr(launch, "sys", WINDOWS)
    monkeypatch.setattr(running.signal, "signal", lambda *_: None)
    monkeypatch.setattr(subprocess, "call", lambda command, env: started.append((command, env)) or 3)

    with pytest.raises(typer.Exit) as end:
        running.execute(["python", "train.py"])

    ((command, environment),) = started
    assert (command, end.value.exit_code) == ([str(python), "train.py"], 3)
    assert environment["PYTHONIOENCODING"] == "utf-8"
