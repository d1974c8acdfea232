"""The outputs of an exported model. Each becomes a signature."""

from __future__ import annotations

import abc
from collections.abc import Mapping
from typing import Any

from evergraph.graph import Tensor, dtypes
from evergraph.saving.saved_model import signatures
from evergraph.saving.saved_model.signature_constants import DEFAULT_SERVING_SIGNATURE_DEF_KEY as DEFAULT_KEY


class ExportOutput(abc.ABC):
    """Something that a served model can be asked for."""

    @abc.abstractmethod
    def as_signature_def(self, receiver_tensors: Mapping[str, Tensor]) -> Any:
        """The signature from these inputs to this output. ValueError says that they do not suit it."""


def _examples(kind: str, receiver_tensors: Mapping[str, Tensor]) -> Tensor:
    tensors = list(receiver_tensors.values())
    if len(tensors) != 1 or tensors[0].dtype is not dtypes.string:
        raise ValueError(f"{kind} input must be a single string Tensor; got {receiver_tensors}")
    return tensors[0]


def _is_float(value: Any) -> bool:
    return isinstance(value, Tensor) and value.dtype.is_floating


class ClassificationOutput(ExportOutput):
    """String labels, their scores, or both, for serialized examples."""

    def __init__(self, scores: Tensor | None = None, classes: Tensor | None = None) -> None:
        if scores is None and classes is None:
            raise ValueError("At least one of scores and classes must be set.")
        if scores is not None and not _is_float(scores):
            raise ValueError(f"Classification scores must be a float32 Tensor; got {scores}")
        if classes is not None and not (isinstance(classes, Tensor) and classes.dtype is dtypes.string):
            raise ValueError(f"Classification classes must be a string Tensor; got {classes}")
        self.scores = scores
        self.classes = classes

    def as_signature_def(self, receiver_tensors: Mapping[str, Tensor]) -> Any:
        examples = _examples("Classification", receiver_tensors)
        return signatures.classification_signature_def(examples, self.classes, self.scores)


class RegressionOutput(ExportOutput):
    """Numbers for serialized examples."""

    def __init__(self, value: Tensor) -> None:
        if not _is_float(value):
            raise ValueError(f"Regression output value must be a float32 Tensor; got {value}")
        self.value = value

    def as_signature_def(self, receiver_tensors: Mapping[str, Tensor]) -> Any:
        return signatures.regression_signature_def(_examples("Regression", receiver_tensors), self.value)


class PredictOutput(ExportOutput):
    """Any named tensors for any inputs. A lone tensor is named "output"."""

    def __init__(self, outputs: Tensor | dict[str, Tensor]) -> None:
        self.outputs = dict(outputs) if isinstance(outputs, dict) else {"output": outputs}
        for key, value in self.outputs.items():
            if not isinstance(key, str):
                raise ValueError(f"Prediction output key must be a string; got {key!r}.")
            if not isinstance(value, Tensor):
                raise ValueError(f"Prediction output value must be a Tensor; got {value!r}.")

    def as_signature_def(self, receiver_tensors: Mapping[str, Tensor]) -> Any:
        return signatures.predict_signature_def(receiver_tensors, self.outputs)


def with_default_output(outputs: Any, predictions: Any) -> dict[str, ExportOutput]:
    """`outputs` with a default among them: the only one, or if there are none, the predictions."""
    if outputs is None:
        return {DEFAULT_KEY: PredictOutput(predictions)}
    if not isinstance(outputs, dict):
        raise TypeError(f"export_outputs must be dict, given: {outputs!r}")
    if not all(isinstance(output, ExportOutput) for output in outputs.values()):
        raise TypeError(f"Values in export_outputs must be ExportOutput objects. Given: {outputs}")
    if not outputs or DEFAULT_KEY in outputs:
        return outputs
    if len(outputs) > 1:
        raise ValueError(
            f"Multiple export_outputs were provided, {list(outputs)}, and none is the default. "
            f"Give one the key '{DEFAULT_KEY}'."
        )
    return {**outputs, DEFAULT_KEY: next(iter(outputs.values()))}
