"""`tensorflow.python`, `tensorflow.core` and contrib's long paths, against what 1.15.5 has in them."""

import importlib
import re
from pathlib import Path

import tensorflow as tf

from evergraph.inspection.check.names import judge
from tests.recordings import read_sections
from tests.tf.signatures import difference

RECORDED = read_sections(Path(__file__).with_name("internal_modules.txt"))
DEFINITION = re.compile(r"^(\+?)(\w+)\((.*)\)$", re.MULTILINE)
GROUP = re.compile(r"^(?:also|from (\S+)): (.*)$", re.MULTILINE)

# TensorFlow makes the instances of these itself. Programs test for them and annotate with them.
MADE_BY_THE_LIBRARY = {
    "BaseResourceVariable",
    "CondContext",
    "ControlFlowContext",
    "Dataset",
    "DatasetV1",
    "DatasetV2",
    "InitializableLookupTableBase",
    "Operation",
    "RaggedTensor",
    "Template",
    "WhileContext",
    "_MonitoredSession",
}


def _signatures(path):
    return {name: parameters for _, name, parameters in DEFINITION.findall(RECORDED[path])}


def _recorded_names(path):
    """Each name of the module, with its parameters if it has any."""
    names = _signatures(path)
    for home, group in GROUP.findall(RECORDED[path]):
        theirs = _signatures(home) if home else {}
        names |= {name: theirs.get(name) for name in group.split()}
    return names


def _exports(path):
    module = importlib.import_module(f"tensorflow.{path}")
    # pytest adds names such as `@py_builtins` to a module called `test_util`.
    names = (name for name in dir(module) if name.isidentifier() and not name.startswith("__"))
    return {name: getattr(module, name) for name in names if f"{path}.{name}" not in RECORDED}


def test_every_internal_module_is_recorded():
    root = Path(tf.__file__).parent
    paths = (file.relative_to(root).with_suffix("").parts for file in root.rglob("*.py"))
    internal = {".".join(parts) for parts in paths if "python" in parts or parts[0] == "core"}
    assert {path.removesuffix(".__init__") for path in internal} == set(RECORDED)


def test_no_module_has_a_name_that_tensorflow_lacks():
    extra = {path: _exports(path).keys() - _recorded_names(path).keys() for path in RECORDED}
    assert {path: names for path, names in extra.items() if names} == {}


def test_definitions_take_the_recorded_parameters():
    differences = {}
    for path in RECORDED:
        recorded = _recorded_names(path)
        for name, value in _exports(path).items():
            if recorded.get(name) is None or name in MADE_BY_THE_LIBRARY:
                continue
            if problem := difference(value, recorded[name]):
                differences[f"{path}.{name}"] = problem
    assert differences == {}


def test_the_checker_reports_just_the_names_that_do_not_import():
    wrong = []
    for path in RECORDED:
        module = importlib.import_module(f"tensorflow.{path}")
        # The first, the last and one that is surely absent: looking for near names takes a while.
        names = sorted(_signatures(path))
        for name in [*names[:1], *names[-1:], "absent"]:
            if hasattr(module, name) != (judge(f"tensorflow.{path}.{name}") is None):
                wrong.append(f"{path}.{name}")
    assert wrong == []


def test_the_docs_give_the_share_of_definitions_that_exist():
    found = [
        hasattr(importlib.import_module(f"tensorflow.{path}"), name)
        for path, text in RECORDED.items()
        for elsewhere, name, _ in DEFINITION.findall(text)
        if not elsewhere and not name.startswith("_")
    ]
    docs = (Path(__file__).parents[2] / "docs/coverage.md").read_text(encoding="utf-8")
    (stated,) = re.findall(r"at least (\d+)% of the public", docs)
    assert int(stated) <= 100 * sum(found) / len(found) < int(stated) + 5
