"""Packages that cannot be installed today, and that a shim supplies."""

import subprocess
import sys
import textwrap
import wave

import numpy as np
import pytest

from evergraph.legacy.shims import colab
from tests.libraries import environment_with, installed_folder


def run(folder, source, **options):
    (folder / "train.py").write_text(textwrap.dedent(source))
    command = [sys.executable, "-m", "evergraph", "run", "train.py"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)


def test_colab_is_supplied_except_to_code_that_asks_for_it(tmp_path):
    source = """
        import importlib.util
        try:
            import google.colab
        except ImportError:
            print("elsewhere", importlib.util.find_spec("google.colab"))
        from google.colab import drive
        from google.colab.patches import cv2_imshow
        drive.mount(".")
        drive.mount("absent")
        """
    finished = run(tmp_path, source)

    assert finished.stdout == "elsewhere None\nUsing the files under . in place of Google Drive.\n"
    assert "ShimWarning: google.colab is only in Colab" in finished.stderr
    assert "Put the files that the notebook reads under absent" in finished.stderr


def test_an_upload_copies_a_file_and_replaces_none(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    answers = iter(["../rows.csv", "", "../rows.csv"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    (tmp_path / "rows.csv").write_text("1,2")
    assert colab.files.upload() == {"rows.csv": b"1,2"}

    (tmp_path / "rows.csv").write_text("3,4")
    with pytest.raises(FileExistsError, match="rows"):
        colab.files.upload()
    assert (tmp_path / "work" / "rows.csv").read_text() == "1,2"


def test_an_image_of_opencv_is_shown_in_its_colours(monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", shown.append)
    colab.patches.cv2_imshow(np.array([[[300, 20, 0]]]))
    assert shown[0].getpixel((0, 0)) == (0, 20, 255)


def test_audiolab_reads_and_writes_through_soundfile(tmp_path):
    source = """
        from scikits.audiolab import wavread, wavwrite
        wavwrite([0.0, 0.5, -0.25], "tone.wav", 8000)
        samples, rate, encoding = wavread("tone.wav", first=1)
        print(samples.tolist(), rate, encoding)
        """
    finished = run(tmp_path, source, env=environment_with(installed_folder("librosa")))

    assert finished.stdout == "[0.5, -0.25] 8000 pcm16\n", finished.stderr
    with wave.open(str(tmp_path / "tone.wav")) as file:
        assert file.getparams()[:4] == (1, 2, 8000, 3)


def test_a_sitecustomize_does_not_decide_the_programs_python(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text("")
    (tmp_path / "halving.py").write_text("half = 3 / 2")
    finished = run(tmp_path, "import halving\nprint halving.half", env=environment_with(tmp_path / "site"))
    assert finished.stdout == "1\n", finished.stderr
