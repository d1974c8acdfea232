"""Forms of call that Matplotlib no longer takes."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any


def set_option(current: Callable[..., None], options: Any, key: str, value: Any) -> Any:
    """A LaTeX preamble used to be a list of lines."""
    if not (key.endswith(".preamble") and isinstance(value, (list, tuple))):
        return NotImplemented
    return current(options, key, "\n".join(value))


def gca(current: Callable[..., Any], figure: Any, **options: Any) -> Any:
    """The current axes if they have the projection that was asked for, and otherwise new ones."""
    if figure.axes and options == {"projection": current(figure).name}:
        return current(figure)
    return figure.add_subplot(**options)


def register_cmap(name: str | None = None, cmap: Any = None) -> None:
    importlib.import_module("matplotlib").colormaps.register(cmap, name=name, force=True)
