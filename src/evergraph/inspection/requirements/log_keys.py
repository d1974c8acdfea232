"""The names under which a program reads accuracy from Keras's logs.

With `metrics=["accuracy"]`, the logs say "acc" before Keras 2.3. From then on they keep the program's word.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evergraph.legacy.reachable import Source, Use, all_uses

_RELEASES = {"accuracy": frozenset({"2.3.1"}), "acc": frozenset({"1.2.2", "2.0.8", "2.1.6", "2.2.4"})}
_FIELD = re.compile(r"(?<!\{)\{(\w+)[:}]")
_TF_KERAS = re.compile(r"\b(tf|tensorflow)(\.\w+)*\.keras\b|from tensorflow[\w.]* import keras\b")
_KERAS_MODELS = re.compile(r"(from|import) keras(\.(models|engine)| import .*(Model|models|Sequential))")


class LogKey(NamedTuple):
    """Without the key, Keras raises `KeyError` if `is_required`, and otherwise goes on without the value."""

    use: Use
    key: str
    is_required: bool

    @property
    def metric(self) -> str:
        return self.key.removeprefix("val_")

    @property
    def releases(self) -> frozenset[str]:
        return _RELEASES[self.metric]


def _is_log(node: ast.AST, aliases: set[str]) -> bool:
    match node:
        case ast.Attribute(_, "history"):
            return True
        case ast.Name(name):
            return name in aliases
    return False


def _aliases(nodes: Sequence[ast.AST]) -> set[str]:
    """The names for logs: `past = run.history`, and a callback's parameter."""
    found: set[str] = set()
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], ast.Attribute(_, "history")):
                found.add(name)
            case ast.FunctionDef("on_epoch_end" | "on_batch_end", ast.arguments(args=[_, _, logs])):
                found.add(logs.arg)
    return found


def _reads(uses: Sequence[Use]) -> Iterator[LogKey]:
    nodes = [use.node for use in uses]
    aliases = _aliases(nodes)
    has_checkpoints = any(
        "ModelCheckpoint" in (getattr(node, "id", None), getattr(node, "attr", None)) for node in nodes
    )
    # The program fills these templates itself, or they are only documentation.
    not_paths = {node.value for node in nodes if isinstance(node, ast.Attribute | ast.Expr)}
    for use in uses:
        match use.node:
            case ast.Subscript(log, ast.Constant(str(key)), ast.Load()) if _is_log(log, aliases):
                yield LogKey(use, key, True)
            case ast.Call(ast.Attribute(log, "get"), [ast.Constant(str(key))]) if _is_log(log, aliases):
                yield LogKey(use, key, False)
            case ast.keyword("monitor", ast.Constant(str(key))):
                yield LogKey(use, key, False)
            case ast.Constant(str(text)) if has_checkpoints and use.node not in not_paths:
                if re.search(r"\{epoch[:}]|\.(h5|hdf5?|ckpt|model)$", text):
                    yield from (LogKey(use, key, True) for key in _FIELD.findall(text))


def _provided(node: ast.AST) -> Iterator[str]:
    """The keys that the program may put into the logs itself, or can do without."""
    match node:
        case ast.FunctionDef(key) | ast.Subscript(_, ast.Constant(str(key)), ast.Store()):
            yield key
        case ast.Compare(ast.Constant(str(key)), [ast.In() | ast.NotIn()]):
            yield key
        case ast.keyword("metrics" | "weighted_metrics", value) | ast.Assign([ast.Name("metrics")], value):
            if any(isinstance(each, ast.Constant) and each.value == "acc" for each in ast.walk(value)):
                yield "acc"


def has_only_tf_keras_models(sources: Sequence[Source]) -> bool:
    """Their methods and logs do not depend on the installed release of Keras."""
    code = "\n".join(source.text for source in sources)
    return bool(_TF_KERAS.search(code)) and not _KERAS_MODELS.search(code)


def log_keys(sources: Sequence[Source]) -> list[LogKey]:
    """The reads that only some releases of standalone Keras can answer."""
    if has_only_tf_keras_models(sources):
        return []
    uses = [use for source in sources for use in all_uses(source)]
    provided = {key.removeprefix("val_") for use in uses for key in _provided(use.node)}
    wanted = _RELEASES.keys() - provided
    return [read for read in _reads(uses) if read.metric in wanted and not read.use.is_guarded]
