"""Environment variables that turn something on or off."""

from __future__ import annotations

import os

WORDS = dict.fromkeys(("1", "on", "true", "yes"), True) | dict.fromkeys(("0", "off", "false", "no"), False)


def switch(name: str, default: bool) -> bool:
    """Whether the variable `name` says on. An empty one counts as unset."""
    text = os.environ.get(name, "").strip()
    if text and text.lower() not in WORDS:
        raise ValueError(f"{name} is {text!r}. Give 1, on, true or yes; or 0, off, false or no.")
    return WORDS.get(text.lower(), default)
