"""A builder for any op type, made from its signature. `tf.raw_ops` and the `gen_*_ops` modules are these."""

from __future__ import annotations

import functools
import inspect
import keyword
from collections.abc import Callable, Iterable
from typing import Any

from evergraph.graph import apply_op
from evergraph.graph.signatures import REQUIRED, signature_of
from evergraph.ops.core import DEFINITIONS
from evergraph.platform.snake_case import snake_case

# Builders call some inputs and attributes by other names than the op's signature does.
_REDUCTIONS = ("All", "Any", "EuclideanNorm", "Max", "Mean", "Min", "Prod", "Sum")
_RENAMED = {
    **{op_type: {"reduction_indices": "axis"} for op_type in _REDUCTIONS},
    "ExpandDims": {"dim": "axis"},
    "Select": {"t": "x", "e": "y"},
    "Split": {"split_dim": "axis"},
    "SplitV": {"split_dim": "axis"},
    "Squeeze": {"squeeze_dims": "axis"},
    "Where": {"input": "condition"},
}
# These builders' names start with an underscore.
_RESERVED = """abs all any assert batch_norm_with_global_normalization clip_by_value complex exit for
    fused_batch_norm histogram_fixed_width if max min pow print range slice stack sum while"""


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
    shown = {name: name + "_" * keyword.iskeyword(name) for name in (*required, *optional, "name")}
    shown |= _RENAMED.get(op_type, {})
    own_names = {parameter: name for name, parameter in shown.items()}
    parameters = [inspect.Parameter(shown[name], kind) for name in required]
    parameters += [inspect.Parameter(shown[name], kind, default=None) for name in (*optional, "name")]
    accepted = inspect.Signature(parameters)

    def build(*args: Any, **kwargs: Any) -> Any:
        given = {own_names[key]: value for key, value in accepted.bind(*args, **kwargs).arguments.items()}
        inputs = [given.pop(argument.name) for argument in signature.inputs]
        return apply_op(op_type, inputs, **given)

    build.__name__, build.__signature__ = op_type, accepted  # type: ignore[attr-defined]
    return build


@functools.cache
def builder_name(op_type: str) -> str:
    """What a `gen_*_ops` module calls an op's builder: `max_pool3d_grad` for `MaxPool3DGrad`."""
    name = snake_case(op_type)
    return "_" * (name in _RESERVED.split()) + name


def builder_by_snake_name(name: str, op_types: Iterable[str] = ()) -> Callable[..., Any]:
    """The builder called `max_pool_grad` or `MaxPoolGrad`, among `op_types` or else all ops."""
    found = (op_type for op_type in op_types or DEFINITIONS.keys() if builder_name(op_type) == name)
    return raw_builder(next(found, name))
