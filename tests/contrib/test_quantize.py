"""Checkpoints of quantization-aware training on TensorFlow 1.15.5."""

import subprocess

import pytest

from tests.contrib import quantized_model


def test_tensorflows_checkpoint_evaluates_and_trains_on(tf1_python, tmp_path):
    path = str(tmp_path / "model")
    command = [tf1_python, quantized_model.__file__, path]
    theirs = float(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-1])

    assert quantized_model.evaluate(path) == pytest.approx(theirs, rel=0.01)
    losses = quantized_model.train(path, restore=True)
    assert losses[-1] < losses[0]
