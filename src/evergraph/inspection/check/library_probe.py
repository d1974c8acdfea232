"""The process that `libraries.py` asks.

For a name, it answers null or the part that fails, and why. For `module.*`, it answers the names or null.
"""

import importlib
import inspect
import json
import os
import sys


def _member(module: object, name: str, is_python2: bool) -> object:
    if is_python2:
        from evergraph.legacy.python2.runtime.attributes import attribute

        return attribute(module, name)
    return getattr(module, name)


def _failure(name: str, is_python2: bool) -> tuple[str, str] | None:
    found, reached = None, ""
    for part in name.split("."):
        if reached and not inspect.ismodule(found):
            return None
        reached = f"{reached}.{part}" if reached else part
        try:
            try:
                found = _member(found, part, is_python2)
            except AttributeError:
                found = importlib.import_module(reached)
        except Exception as error:
            if isinstance(error, ModuleNotFoundError) and error.name == reached:
                return reached, "is not in the installed release"
            return reached, f"cannot be imported ({type(error).__name__}: {str(error).partition(chr(10))[0]})"
    return None


def _exported(module: str) -> list[str] | None:
    names: dict[str, object] = {"__name__": "__main__"}  # so that it counts as a program's code
    try:
        exec(f"from {module} import *", names)  # Shims know a star import by its instruction.
    except Exception:
        return None
    return list(names)


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Libraries print as they load.
    for line in sys.stdin:
        name, is_python2, keras_backend = json.loads(line)
        if keras_backend:
            os.environ["KERAS_BACKEND"] = keras_backend
        answer = _exported(name[:-2]) if name.endswith(".*") else _failure(name, is_python2)
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    _serve()
