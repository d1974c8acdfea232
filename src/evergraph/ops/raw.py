"""A builder for any op type, made from its signature. `tf.raw_ops` and the `gen_*_ops` modules are these."""

from __future__ import annotations

import functools
import inspect
import keyword
from collections.abc import Callable
from typing import Any

from evergraph.graph import apply_op
from evergraph.graph.signatures import REQUIRED, signature_of
from evergraph.ops.core import DEFINITIONS


@functools.cache
def raw_builder(op_type: str) -> Callable[..., Any]:
    """It takes the inputs, then the attributes that the inputs do not settle, then `name`."""
    signature = signature_of(op_type)
    if signature is None or op_type not in DEFINITIONS:
        raise AttributeError(f"evergraph does not have the op {op_type}")
    inferred = {name for argument in signature.inputs for name in (argument.type_attr, argument.count_attr)}
    attrs = [attr for attr in signature.attrs.values() if attr.name not in inferred]
    required = [argument.name for argument in signature.inputs] + [
        a.name for a in attrs if a.default is REQUIRED
    ]
    optional = [attr.name for attr in attrs if attr.default is not REQUIRED]
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [inspect.Parameter(name + "_" * keyword.iskeyword(name), kind) for name in required]
    parameters += [inspect.Parameter(name, kind, default=None) for name in (*optional, "name")]
    accepted = inspect.Signature(parameters)

    def build(*args: Any, **kwargs: Any) -> Any:
        given = accepted.bind(*args, **kwargs).arguments
        inputs = [given.pop(parameter.name) for parameter in parameters[: len(signature.inputs)]]
        return apply_op(op_type, inputs, **given)

    build.__name__, build.__signature__ = op_type, accepted  # type: ignore[attr-defined]
    return build


def builder_by_snake_name(name: str) -> Callable[..., Any]:
    """The builder that `max_pool_grad` or `_max_pool_grad` means."""
    wanted = name.replace("_", "")
    defined = DEFINITIONS.keys()
    return raw_builder(next((op_type for op_type in defined if op_type.lower() == wanted), name))
