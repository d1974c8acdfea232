"""The errors of `get_variable`. Each opens with TensorFlow's words, then gives the cause and the repair."""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping
from typing import Any

from evergraph.graph import GraphKeys, get_collection
from evergraph.variables.partitioned import PartitionedVariable
from evergraph.variables.provenance import asking_line
from evergraph.variables.request import Request
from evergraph.variables.variable_scope import get_variable_scope

# A cell gets another file name when it is edited, and in some notebooks whenever it is run.
_NOTEBOOK_CELL = re.compile(r"ipykernel_\d+|ipython-input-\d+")


def _error(*lines: str | None) -> ValueError:
    return ValueError("\n".join(line for line in lines if line))


def _history(variable: Any) -> str | None:
    if not hasattr(variable, "origin"):  # a creator may have returned anything
        return None
    shared = ", ".join(dict.fromkeys(map(str, variable.shared_at)))
    created = f"Originally defined at: {variable.origin}, with shape {variable.shape}"
    return f"{created}, and shared at {shared}." if shared else f"{created}."


def duplicate(request: Request, variable: Any) -> ValueError:
    scope = request.name.rpartition("/")[0]
    subject = "Partitioned variable with name" if isinstance(variable, PartitionedVariable) else "Variable"
    where = f'The scope "{scope}"' if scope else "The root scope"
    lines = [
        f"{subject} {request.name} already exists, disallowed.",
        _history(variable),
        f"{where} is not reusing, so the call at {asking_line()} asks for a second variable of that name.",
        f'To share it, use tf.variable_scope("{scope}", reuse=tf.AUTO_REUSE) or reuse=True.',
        "For separate weights, give the second scope or variable another name.",
    ]
    origin = getattr(variable, "origin", None)
    if origin == asking_line() or (origin and _NOTEBOOK_CELL.search(origin.file)):
        lines.append(
            "If a notebook cell has run twice, the graph still holds the first model. To build it afresh, "
            "call tf.reset_default_graph() first."
        )
    return _error(*lines)


def missing(request: Request, known: Mapping[str, Any]) -> ValueError:
    name, cause = request.name, get_variable_scope().reuse_cause or "reuse=True"
    subject = "PartitionedVariable" if request.partitioner else "Variable"
    lines = [
        f"{subject} {name} does not exist, or was not created with tf.get_variable().",
        f"The call at {asking_line()} can only share, because of {cause}.",
    ]
    if cause.startswith("reuse_variables"):
        lines.append(
            "That lasts until the scope closes. To contain it, put it inside "
            "`with tf.variable_scope(tf.get_variable_scope()):`."
        )
    lines += [
        f"One of that name was made at {plain.op.origin}, but by tf.Variable, which never shares."
        for plain in get_collection(GraphKeys.GLOBAL_VARIABLES)
        if getattr(plain, "name", None) == f"{name}:0" and plain not in known.values()
    ]
    if near := difflib.get_close_matches(name, known):
        lines.append(f"Variables with similar names: {', '.join(near)}.")
    return _error(*lines, "To create the variable where it is missing, use reuse=tf.AUTO_REUSE.")


def mismatch(variable: Any, name: str, what: str, wanted: Any, found: Any) -> ValueError:
    action = "reuse partitioned" if isinstance(variable, PartitionedVariable) else "share"
    lines = [
        f"Trying to {action} variable {name}, but specified {what} {wanted} and found {what} {found}.",
        _history(variable),
        f"To share it at {asking_line()}, ask for the same {what}. For separate weights, use another name.",
    ]
    if what == "dtype":
        lines.append("A call that gives no dtype asks for the scope's, which is float32 unless set.")
    return _error(*lines)


def partitioned_already(request: Request, part: Any) -> ValueError:
    return _error(
        f"No partitioner was provided, but a partitioned version of the variable was found: {request.name}.",
        _history(part),
        "To share the whole variable, use reuse=True, or give the same partitioner.",
    )


def whole_already(request: Request, variable: Any) -> ValueError:
    return _error(
        f"A partitioner was provided, but an unpartitioned version of the variable was found: "
        f"{request.name}.",
        _history(variable),
        "To share it, leave the partitioner out. For separate weights, use another name.",
    )


def other_parts(request: Request, count: int) -> ValueError:
    return _error(
        f"Partitioner returned a different partitioning than what was already found: {request.name}/part_0 "
        f"exists, but not as one of {count} parts."
    )


def shape_with_constant(request: Request) -> ValueError:
    return _error(
        "If initializer is a constant, do not specify shape.",
        f"Variable {request.name} takes its shape from the constant. To fill the shape {request.shape} "
        "with a value, use tf.constant_initializer(value).",
    )


def unknown_shape(request: Request) -> ValueError:
    return _error(
        f"The initializer passed is not valid. That of variable {request.name} needs a shape that is fully "
        f"defined, but the shape is {request.shape}.",
        "Give every size, or an initializer that is a value or a callable with no arguments.",
        "If you meant to share an existing variable, check the name and use reuse=True.",
    )
