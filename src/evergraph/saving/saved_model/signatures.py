"""Signatures: the named inputs and outputs through which a stored model is called."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tensorboard.compat.proto.meta_graph_pb2 import SignatureDef, TensorInfo

from evergraph.graph import (
    Graph,
    Operation,
    SparseTensor,
    Tensor,
    constant,
    control_dependencies,
    dtypes,
    get_default_graph,
)
from evergraph.graph.naming import prepend_scope
from evergraph.saving.saved_model import signature_constants as keys

_SPARSE_PARTS = ("indices", "values", "dense_shape")


def build_tensor_info(tensor: Any) -> Any:
    """The `TensorInfo` that names a tensor, a variable or a SparseTensor."""
    info = TensorInfo(dtype=tensor.dtype.as_datatype_enum, tensor_shape=tensor.get_shape().as_proto())
    if isinstance(tensor, SparseTensor):
        for part in _SPARSE_PARTS:
            setattr(info.coo_sparse, f"{part}_tensor_name", getattr(tensor, part).name)
    else:
        info.name = tensor.name
    return info


def get_tensor_from_tensor_info(
    tensor_info: Any, graph: Graph | None = None, import_scope: str | None = None
) -> Any:
    """The tensor or SparseTensor that a `TensorInfo` names."""

    def find(name: str) -> Tensor:
        return (graph or get_default_graph()).get_tensor_by_name(prepend_scope(name, import_scope))

    encoding = tensor_info.WhichOneof("encoding")
    if encoding == "name":
        return find(tensor_info.name)
    if encoding == "coo_sparse":
        parts = [find(getattr(tensor_info.coo_sparse, f"{part}_tensor_name")) for part in _SPARSE_PARTS]
        return SparseTensor(*parts)
    raise ValueError(f"Invalid TensorInfo.encoding: {encoding}")


def build_signature_def(
    inputs: Mapping[str, Any] | None = None,
    outputs: Mapping[str, Any] | None = None,
    method_name: str | None = None,
) -> Any:
    """A `SignatureDef` from two dicts of `TensorInfo` messages."""
    return SignatureDef(inputs=inputs, outputs=outputs, method_name=method_name)


def _signature(inputs: Mapping[str, Any], outputs: Mapping[str, Any], method_name: str) -> Any:
    described = [{key: build_tensor_info(value) for key, value in side.items()} for side in (inputs, outputs)]
    return build_signature_def(described[0], described[1], method_name)


def _require_dtype(role: str, tensor: Any, dtype: dtypes.DType) -> None:
    if not isinstance(tensor, Tensor) or tensor.dtype.base_dtype is not dtype:
        raise ValueError(f"{role} must be a {dtype.name} Tensor, not {tensor!r}.")


def predict_signature_def(inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> Any:
    """A signature for any tensors, given as two dicts."""
    if not inputs or not outputs:
        raise ValueError(f"Prediction {'outputs' if inputs else 'inputs'} cannot be None or empty.")
    return _signature(inputs, outputs, keys.PREDICT_METHOD_NAME)


def regression_signature_def(examples: Tensor, predictions: Tensor) -> Any:
    """A signature from serialized examples to numbers."""
    _require_dtype("Regression examples", examples, dtypes.string)
    _require_dtype("Regression output", predictions, dtypes.float32)
    inputs, outputs = {keys.REGRESS_INPUTS: examples}, {keys.REGRESS_OUTPUTS: predictions}
    return _signature(inputs, outputs, keys.REGRESS_METHOD_NAME)


_CLASSIFY_OUTPUTS = {keys.CLASSIFY_OUTPUT_CLASSES: dtypes.string, keys.CLASSIFY_OUTPUT_SCORES: dtypes.float32}


def classification_signature_def(examples: Tensor, classes: Tensor | None, scores: Tensor | None) -> Any:
    """A signature from serialized examples to labels, their scores, or both."""
    _require_dtype("Classification examples", examples, dtypes.string)
    outputs = {key: value for key, value in zip(_CLASSIFY_OUTPUTS, (classes, scores)) if value is not None}
    if not outputs:
        raise ValueError("Classification classes and scores cannot both be None.")
    for key, tensor in outputs.items():
        _require_dtype(f"Classification {key}", tensor, _CLASSIFY_OUTPUTS[key])
    return _signature({keys.CLASSIFY_INPUTS: examples}, outputs, keys.CLASSIFY_METHOD_NAME)


def op_signature_def(op: Operation, key: str) -> Any:
    """How a SavedModel names an op, such as its training step."""
    return build_signature_def(outputs={key: TensorInfo(name=op.name)})


def _output_key(kind: str, key: str | tuple[str, ...]) -> str:
    """A model with several heads has tuples as keys. As in TensorFlow, one that starts with `kind` stays."""
    name = "/".join(key) if isinstance(key, tuple) else key
    return name if name.startswith(kind) else f"{kind}/{name}"


def supervised_signature_def(
    mode: str,
    inputs: Mapping[str, Tensor],
    loss: Tensor,
    predictions: Tensor | Mapping[str, Tensor],
    metrics: Mapping[str, tuple[Tensor, Tensor | Operation]],
) -> Any:
    """For the mode "train" or "eval". Each metric is a value and an update."""
    outputs = {"loss": loss}
    if isinstance(predictions, Mapping):
        outputs |= {_output_key("predictions", key): value for key, value in predictions.items()}
    else:
        outputs["predictions"] = predictions
    for key, (value, update) in metrics.items():
        if not isinstance(update, Tensor):
            # A signature can name only tensors.
            with control_dependencies([update]):
                update = constant([], dtypes.float32, name="metric_op_wrapper")
        name = _output_key("metrics", key)
        outputs |= {f"{name}/value": value, f"{name}/update_op": update}
    return _signature(inputs, outputs, f"tensorflow/supervised/{'training' if mode == 'train' else mode}")


def is_valid_signature(signature_def: Any) -> bool:
    """Whether TensorFlow Serving could serve the signature."""
    if signature_def is None or not (signature_def.inputs and signature_def.outputs):
        return False
    if signature_def.method_name == keys.PREDICT_METHOD_NAME:
        return True
    allowed = {
        keys.CLASSIFY_METHOD_NAME: _CLASSIFY_OUTPUTS,
        keys.REGRESS_METHOD_NAME: {keys.REGRESS_OUTPUTS: dtypes.float32},
    }.get(signature_def.method_name, {})
    inputs = {key: info.dtype for key, info in signature_def.inputs.items()}
    return inputs == {keys.CLASSIFY_INPUTS: dtypes.string.as_datatype_enum} and all(
        key in allowed and allowed[key].as_datatype_enum == info.dtype
        for key, info in signature_def.outputs.items()
    )
