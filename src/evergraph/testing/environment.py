"""What tests ask about where they run."""

from __future__ import annotations

import atexit
import functools
import os
import shutil
import tempfile

import torch

from evergraph.eager.execution import enable_eager_execution
from evergraph.session import Session


def gpu_device_name() -> str:
    """The name of the first GPU that sessions can use, or "" if there is none."""
    with Session() as session:
        has_gpu = any(device.device_type == "GPU" for device in session.list_devices())
    return "/device:GPU:0" if has_gpu else ""


def is_gpu_available(
    cuda_only: bool = False, min_cuda_compute_capability: tuple[int, int] | None = None
) -> bool:
    """Whether sessions can use a GPU of the given kind."""
    if not gpu_device_name():
        return False
    if not is_built_with_cuda():
        return not cuda_only
    return torch.cuda.get_device_capability() >= tuple(min_cuda_compute_capability or ())


def is_built_with_cuda() -> bool:
    """Whether the installed PyTorch has CUDA kernels."""
    return torch.version.cuda is not None


def is_built_with_rocm() -> bool:
    """Whether the installed PyTorch has ROCm kernels."""
    return torch.version.hip is not None


def is_built_with_gpu_support() -> bool:
    """Whether the installed PyTorch has CUDA or ROCm kernels."""
    return is_built_with_cuda() or is_built_with_rocm()


@functools.cache
def get_temp_dir() -> str:
    """A folder for this process's tests, removed when it exits."""
    folder = tempfile.mkdtemp(dir=os.environ.get("TEST_TMPDIR"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def main(argv: list[str] | None = None) -> None:
    """Run the tests in the main module, and exit."""
    from absl.testing import absltest

    from evergraph.platform import app

    app.run(lambda remaining: absltest.main(argv=remaining), argv)


def eager_main(argv: list[str] | None = None) -> None:
    """As `main`, under eager execution."""
    enable_eager_execution()
    main(argv)
