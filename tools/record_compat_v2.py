"""Record the names of `tf.compat.v2`. Run it with TensorFlow 1.15.5.

The tests get each name, its parameters and the version 1 name of the same object. The package gets the last.
"""

import inspect
import sys
import types
from pathlib import Path

import tensorflow as tf

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.tf.parameters import parameters  # noqa: E402

# Whole namespaces that are the same in both versions, or that lead back to the top.
SKIPPED = {"compat.v1", "compat.v2", "raw_ops", "app.flags", "flags", "test.mock"}


def members(namespace, prefix=""):
    for name in dir(namespace):
        path = prefix + name
        if name.startswith("_") or path in SKIPPED:
            continue
        value = getattr(namespace, name)
        if isinstance(value, types.ModuleType):
            yield from members(value, path + ".")
        else:
            yield path, value


def twin(path, value, version_1):
    """The version 1 name of the same object: the same path if it can be, or else the same last part."""
    last = path.rpartition(".")[2]
    same = [name for name, other in version_1.items() if other is value]
    return min(same, key=lambda name: (name != path, name.rpartition(".")[2] != last, name), default="")


def main():
    version_1 = dict(members(tf.compat.v1))
    rows, shared = [], {}
    for path, value in members(tf.compat.v2):
        same = twin(path, value, version_1)
        has_signature = inspect.isfunction(value) or inspect.isclass(value)
        rows.append(
            f"{path}\t{'=' if same == path else same}\t{parameters(value) if has_signature else '-'}\n"
        )
        if same:
            namespace, _, name = ("v2." + path).rpartition(".")
            shared.setdefault(namespace, []).append(name if same == path else f"{name}={same}")
    (ROOT / "tests/tf/compat_v2.tsv").write_text("".join(rows))
    lines = [f"{namespace}\t{' '.join(names)}\n" for namespace, names in sorted(shared.items())]
    (ROOT / "src/evergraph/tf/compat/v2/shared.tsv").write_text("".join(lines))


if __name__ == "__main__":
    main()
