"""A graph's op names: scopes, and suffixes that keep names unique."""

from __future__ import annotations

import functools
import re
import threading

OP_NAME = re.compile(r"[A-Za-z0-9.][A-Za-z0-9_.\-/]*\Z")
_NESTED_NAME = re.compile(r"[A-Za-z0-9_.\-/]*\Z")
_is_top_name = functools.lru_cache(4096)(OP_NAME.match)
_is_nested_name = functools.lru_cache(4096)(_NESTED_NAME.match)


def strip_scope(name: str, scope: str | None) -> str:
    return name.removeprefix(scope.rstrip("/") + "/") if scope else name


def prepend_scope(name: str, scope: str | None) -> str:
    return f"{scope.rstrip('/')}/{name}" if scope else name


class _Current(threading.local):
    prefix = ""


class NameScope:
    """While entered, this thread's new ops are named under the scope, which it yields with a slash."""

    def __init__(self, naming: Naming, name: str | None) -> None:
        self._naming, self._name = naming, name

    def __enter__(self) -> str:
        self._outer = self._naming._current.prefix
        return self._naming.enter_name_scope(self._name)

    def __exit__(self, *error: object) -> None:
        self._naming._current.prefix = self._outer


class Naming:
    """The part of Graph that hands out names."""

    def __init__(self) -> None:
        self._current = _Current()
        self._names_in_use: dict[str, int] = {}
        self._naming_lock = threading.Lock()

    def name_scope(self, name: str | None) -> NameScope:
        """Nest a scope. A name that ends in a slash is absolute; None or "" is the top level."""
        return NameScope(self, name)

    def enter_name_scope(self, name: str | None) -> str:
        """Set this thread's prefix. The caller puts the old one back."""
        current = self._current
        if isinstance(name, bytes):
            name = name.decode()
        if not name:
            current.prefix = ""
            return ""
        if not (_is_nested_name if current.prefix else _is_top_name)(name):
            raise ValueError(
                f"'{name}' is not a valid scope name. Use letters, digits and _ . - / only, "
                "and start a top-level name with a letter, a digit or a dot."
            )
        current.prefix = name[:-1] if name.endswith("/") else self.unique_name(name)
        return current.prefix + "/"

    def get_name_scope(self) -> str:
        return self._current.prefix

    def reserve_name(self, name: str) -> None:
        """Keep `unique_name` from giving out a full name that was chosen elsewhere."""
        self._names_in_use.setdefault(name.lower(), 1)

    def unique_name(self, name: str, mark_as_used: bool = True) -> str:
        """`name` in the current scope, with the first suffix that is free. Case is ignored."""
        prefix, used = self._current.prefix, self._names_in_use
        name = f"{prefix}/{name}" if prefix else name
        key = name.lower()
        with self._naming_lock:
            suffix = used.get(key, 0)
            if mark_as_used:
                used[key] = suffix + 1
            if not suffix:
                return name
            while f"{key}_{suffix}" in used:
                suffix += 1
            if mark_as_used:
                used[f"{key}_{suffix}"] = 1
        return f"{name}_{suffix}"
