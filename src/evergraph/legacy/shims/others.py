"""The few shims of PyYAML, h5py, OpenCV's package, IPython and keras-rl."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

value = property(lambda dataset: dataset[()])


def load(current: Callable[..., Any], stream: Any, Loader: Any = None) -> Any:
    """The old default loader could run code from the file, so the safe one stands in for it."""
    return NotImplemented if Loader else current(stream, importlib.import_module("yaml").SafeLoader)


def count_outputs(agents: ModuleType) -> None:
    """keras-rl takes whatever has `__len__` for a list of tensors, and since 1.15 a tensor has it too."""
    vars(agents)["len"] = lambda value: 1 if hasattr(value, "value_index") else len(value)


def name_twice(cv2: ModuleType) -> None:
    """Until 4.6 the compiled module was `cv2.cv2`, which programs imported for their linters' sake."""
    sys.modules["cv2.cv2"] = vars(cv2)["cv2"] = cv2


class DummyMod:
    """What code that embeds IPython uses as a module, since its `__dict__` can be replaced."""

    __spec__ = None


class Tracer:
    """IPython's way to a breakpoint, as `Tracer()()`."""

    def __init__(self, colors: str | None = None) -> None:
        self.debugger = importlib.import_module("IPython.core.debugger").Pdb()

    def __call__(self) -> None:
        self.debugger.set_trace(sys._getframe(1))
