import os

import pytest

from evergraph import errors
from evergraph.platform import gfile
from evergraph.platform.files import replacing


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("action", [gfile.exists, gfile.glob, gfile.makedirs, gfile.read_file_to_string])
def test_a_url_scheme_is_named(action):
    with pytest.raises(errors.UnimplementedError, match="scheme 'gs' not implemented"):
        action("gs://bucket/file")
    assert os.listdir() == []


def test_file_urls_are_local(tmp_path):
    gfile.GFile(f"file://{tmp_path}/a", "w").write("café")

    assert gfile.read_file_to_string("a") == "café"


def test_a_failed_replacement_keeps_the_old_file():
    gfile.atomic_write_string_to_file("a", "old")
    with pytest.raises(errors.ResourceExhaustedError, match="a; No space"), replacing("a") as file:
        file.write(b"new")
        raise OSError(28, "No space left on device")

    assert (os.listdir(), gfile.read_file_to_string("a")) == (["a"], "old")


def test_copying_a_file_onto_itself_keeps_it():
    gfile.write_string_to_file("a", "text")
    gfile.copy("a", "a", overwrite=True)

    assert gfile.read_file_to_string("a") == "text"
