"""The inputs of an exported model: the placeholders that a server feeds, and the features made of them."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable, Mapping
from typing import Any, Self

from evergraph import ops
from evergraph.estimator.feeding import features_and_labels, next_batch
from evergraph.graph import Graph, SparseTensor, Tensor, dtypes
from evergraph.ops.parsing.examples import parse_example

_ReceiverFields = namedtuple("_ReceiverFields", "features receiver_tensors receiver_tensors_alternatives")


def _named(tensors: Any, role: str, default_key: str, may_be_sparse: bool = False) -> dict[Any, Any]:
    """A checked dict of tensors, from a dict or from one tensor."""
    if tensors is None:
        raise ValueError(f"{role}s must be defined.")
    named = tensors if isinstance(tensors, dict) else {default_key: tensors}
    for key, tensor in named.items():
        takes_ints = role != "receiver_tensor"  # Those keys become the names in a signature.
        if not (isinstance(key, str) or (takes_ints and isinstance(key, int))):
            raise ValueError(f"{role} keys must be strings{' or ints' * takes_ints}: {key!r}.")
        # A feature may also be of a class that wraps a tensor, as a LabeledTensor does.
        is_wrapper = may_be_sparse and isinstance(getattr(tensor, "tensor", None), Tensor)
        if not (
            isinstance(tensor, Tensor) or is_wrapper or (may_be_sparse and isinstance(tensor, SparseTensor))
        ):
            raise ValueError(
                f"{role} {key} must be a Tensor{' or SparseTensor' * may_be_sparse}: {tensor!r}."
            )
    return named


def _inputs(tensors: Any, alternatives: Any) -> tuple[Any, Any]:
    if alternatives is not None:
        if not isinstance(alternatives, dict):
            raise ValueError(f"receiver_tensors_alternatives must be a dict: {alternatives!r}.")
        alternatives = {key: _named(each, "receiver_tensor", "input") for key, each in alternatives.items()}
    return _named(tensors, "receiver_tensor", "input"), alternatives


class ServingInputReceiver(_ReceiverFields):
    """The model function gets `features` as a dict, in which a lone tensor is named "feature"."""

    __slots__ = ()

    def __new__(cls, features: Any, receiver_tensors: Any, receiver_tensors_alternatives: Any = None) -> Self:
        features = _named(features, "feature", "feature", may_be_sparse=True)
        return super().__new__(cls, features, *_inputs(receiver_tensors, receiver_tensors_alternatives))


class TensorServingInputReceiver(_ReceiverFields):
    """For a model function whose `features` are one tensor."""

    __slots__ = ()

    def __new__(cls, features: Any, receiver_tensors: Any, receiver_tensors_alternatives: Any = None) -> Self:
        if not isinstance(features, Tensor | SparseTensor):
            raise ValueError(f"feature must be a Tensor or SparseTensor, not {features!r}.")
        return super().__new__(cls, features, *_inputs(receiver_tensors, receiver_tensors_alternatives))


class UnsupervisedInputReceiver(ServingInputReceiver):
    """For a model without labels that is exported to be trained or evaluated."""

    __slots__ = ()

    def __new__(cls, features: object, receiver_tensors: object) -> Self:
        return super().__new__(cls, features, receiver_tensors)


class SupervisedInputReceiver(namedtuple("SupervisedInputReceiver", "features labels receiver_tensors")):
    """For a model that is exported to be trained or evaluated. Features and labels reach it as given."""

    __slots__ = ()

    def __new__(cls, features: Any, labels: Any, receiver_tensors: Any) -> Self:
        _named(features, "feature", "feature", may_be_sparse=True)
        if labels is not None:
            _named(labels, "label", "label", may_be_sparse=True)
        return super().__new__(cls, features, labels, _named(receiver_tensors, "receiver_tensor", "input"))


def build_parsing_serving_input_receiver_fn(
    feature_spec: Mapping[str, Any], default_batch_size: int | None = None
) -> Callable[[], ServingInputReceiver]:
    """A receiver function for batches of serialized `Example` messages."""

    def receive() -> ServingInputReceiver:
        examples = ops.placeholder(dtypes.string, [default_batch_size], "input_example_tensor")
        return ServingInputReceiver(parse_example(examples, feature_spec), {"examples": examples})

    return receive


def _placeholders_like(tensors: Any, batch_size: int | None) -> Any:
    if isinstance(tensors, dict):
        return {key: _placeholders_like(tensor, batch_size) for key, tensor in tensors.items()}
    shape = None if tensors.shape.ndims is None else [batch_size, *tensors.shape.as_list()[1:]]
    return ops.placeholder(tensors.dtype, shape, tensors.op.name)


def build_raw_serving_input_receiver_fn(
    features: dict[str, Tensor], default_batch_size: int | None = None
) -> Callable[[], ServingInputReceiver]:
    """A receiver function whose placeholders are like `features`, but for the size of the batch."""

    def receive() -> ServingInputReceiver:
        placeholders = _placeholders_like(features, default_batch_size)
        return ServingInputReceiver(placeholders, placeholders)

    return receive


def build_raw_supervised_input_receiver_fn(
    features: Any, labels: Any, default_batch_size: int | None = None
) -> Callable[[], SupervisedInputReceiver]:
    """Like `build_raw_serving_input_receiver_fn`, with labels too."""
    if shared := _named(features, "feature", "input").keys() & _named(labels, "label", "label").keys():
        raise ValueError(f"Features and labels must have distinct keys. Found overlapping keys: {shared}")

    def receive() -> SupervisedInputReceiver:
        given, wanted = (_placeholders_like(part, default_batch_size) for part in (features, labels))
        inputs = {**_named(given, "feature", "input"), **_named(wanted, "label", "label")}
        return SupervisedInputReceiver(given, wanted, inputs)

    return receive


def build_supervised_input_receiver_fn_from_input_fn(
    input_fn: Callable[..., Any], **input_fn_args: Any
) -> Callable[[], SupervisedInputReceiver]:
    """A receiver of features and labels like those of `input_fn`, which is called now, in another graph."""
    with Graph().as_default():
        features, labels = features_and_labels(next_batch(input_fn(**input_fn_args))[0])
    return build_raw_supervised_input_receiver_fn(features, labels)
