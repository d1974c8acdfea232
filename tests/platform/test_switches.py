import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch

from evergraph import tf
from evergraph.runtime import devices


@pytest.mark.parametrize(("value", "is_on"), [("0", False), ("Off", False), ("", False), ("1", True)])
def test_tf32_is_on_only_when_asked_for(monkeypatch, value, is_on):
    monkeypatch.setattr(devices, "accelerators", lambda: [torch.device("cuda", 0)])
    monkeypatch.setattr(torch.backends, "cudnn", SimpleNamespace(deterministic=False, benchmark=False))
    monkeypatch.setattr(torch.backends, "cuda", SimpleNamespace(matmul=SimpleNamespace()))
    monkeypatch.setenv("EVERGRAPH_TF32", value)
    devices.Placement(None).prepare()

    assert torch.backends.cudnn.allow_tf32 is torch.backends.cuda.matmul.allow_tf32 is is_on


def test_a_value_that_means_nothing_is_refused(monkeypatch):
    monkeypatch.setenv("EVERGRAPH_TF32", "maybe")

    with pytest.raises(ValueError, match="EVERGRAPH_TF32 is 'maybe'"):
        tf.Session()


def run_with(program, **settings):
    command = [sys.executable, "-m", "evergraph", "exec", sys.executable, "-c", program]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


def test_zero_turns_the_shims_and_the_full_traceback_off():
    program = "import numpy, sys; print(hasattr(numpy, 'float'), sys.excepthook is sys.__excepthook__)"

    assert run_with(program, EVERGRAPH_SHIMS="0", EVERGRAPH_FULL_TRACEBACK="0").stdout == "False False\n"


def test_a_program_does_not_start_with_a_switch_that_means_nothing():
    result = run_with("print('ran')", EVERGRAPH_SHIMS="of")

    assert (result.returncode, result.stdout) == (2, "") and "EVERGRAPH_SHIMS is 'of'" in result.stderr
