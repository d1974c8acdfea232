"""Record the names and signatures in TensorFlow's internal modules. Run it with TensorFlow 1.15.5.

It records each module that has a file under `tf/python`, `tf/core` or a `python` folder of `tf/contrib`.
"""

import __future__

import importlib
import inspect
from collections import defaultdict
from pathlib import Path

from tensorflow.python.util import tf_decorator

ROOT = Path(__file__).resolve().parents[1]
NAMESPACE = ROOT / "src/evergraph/tf"
TARGET = ROOT / "tests/tf/internal_modules.txt"


def internal_paths():
    paths = (file.relative_to(NAMESPACE).with_suffix("").parts for file in NAMESPACE.rglob("*.py"))
    internal = (parts for parts in paths if "python" in parts or parts[0] == "core")
    return sorted(".".join(part for part in parts if part != "__init__") for parts in internal)


def undecorated(value):
    value = inspect.unwrap(tf_decorator.unwrap(value)[1])
    # The decorators of `test_util` keep their function only in a closure.
    if inspect.isfunction(value) and value.__qualname__.endswith(".decorator.<locals>.decorated"):
        return inspect.getclosurevars(value).nonlocals.get("f", value)
    return value


def is_definition(value):
    return inspect.isfunction(value) or inspect.isclass(value) or isinstance(value, tf_decorator.TFDecorator)


def parameters(value):
    """As `a,b=,*args`, with `=` where there is a default; `...` if they cannot be read."""
    value = undecorated(value)
    function = undecorated(value.__init__) if inspect.isclass(value) else value
    if not inspect.isfunction(function):
        return "..."
    found = list(inspect.signature(function).parameters.values())
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    if inspect.isclass(value) and found[0].kind not in stars:
        del found[0]
    return ",".join(stars.get(p.kind, "") + p.name + "=" * (p.default is not p.empty) for p in found)


def home(value):
    """The path under `tensorflow` of the module that defines `value`."""
    module = getattr(undecorated(value), "__module__", None) or ""
    return module.replace("tensorflow_estimator.", "tensorflow.").partition("tensorflow.")[2]


def imported(path):
    """Some of Estimator's modules are only in its own package."""
    try:
        return importlib.import_module("tensorflow." + path)
    except ModuleNotFoundError:
        return importlib.import_module("tensorflow_estimator." + path)


def members(path):
    module = imported(path)
    found = dict(vars(getattr(module, "_tfmw_wrapped_module", module)))
    return {
        name: value
        for name, value in found.items()
        if not name.endswith("_eager_fallback")
        and name not in __future__.all_feature_names
        and (not name.startswith("__") or name.endswith("version__"))
    }


def section(path, recorded):
    """A line for each definition, `+` marking one made elsewhere; then the names that need no signature."""
    lines, groups = [], defaultdict(list)
    for name, value in sorted(recorded[path].items()):
        is_raw_op = ".gen_" in path and name[0].isupper()
        if not is_definition(value) or is_raw_op:
            groups["also"].append(name)
        elif home(value) == path:
            lines.append("%s(%s)" % (name, parameters(value)))
        elif recorded.get(home(value), {}).get(name) is value:
            groups["from " + home(value)].append(name)
        else:
            lines.append("+%s(%s)" % (name, parameters(value)))
    lines += ["%s: %s" % (key, " ".join(names)) for key, names in sorted(groups.items())]
    return "".join(line + "\n" for line in ["=== " + path, *lines])


def main():
    paths = internal_paths()
    # A package gains an attribute for each module under it that is imported.
    for path in paths:
        imported(path)
    recorded = {path: members(path) for path in paths}
    TARGET.write_text("".join(section(path, recorded) for path in paths), encoding="utf-8")


if __name__ == "__main__":
    main()
