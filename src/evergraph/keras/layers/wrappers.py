"""Layers that are made of another layer."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from numpy.typing import ArrayLike

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, TensorShape, name_scope, nest
from evergraph.keras.backend import math
from evergraph.keras.backend.arrays import concatenate
from evergraph.keras.backend.rnn import Nest, rnn
from evergraph.keras.engine.base_layer import Layer
from evergraph.keras.engine.calls import call_parameters
from evergraph.keras.engine.configuration import deserialize_layer, register
from evergraph.keras.engine.input_spec import InputSpec
from evergraph.keras.engine.node import dims_of
from evergraph.keras.layers.recurrent import TakesStates, _standardize_args
from evergraph.keras.utils.catalog import custom_object_scope, serialize
from evergraph.keras.utils.tf_utils import convert_shapes


def _taken_by(layer: Layer, **offered: object) -> dict[str, object]:
    return {name: value for name, value in offered.items() if name in call_parameters(layer)[0]}


def _with_layers(config: Mapping[str, Any], custom_objects: Mapping[str, Any] | None) -> dict[str, Any]:
    inner = [name for name in ("layer", "backward_layer") if config.get(name)]
    return {**config, **{name: deserialize_layer(config[name], custom_objects) for name in inner}}


class Wrapper(Layer):
    """The base of layers that use another one, `layer`, and own its weights."""

    def __init__(self, layer: Layer, **kwargs: Any) -> None:
        if not isinstance(layer, Layer):
            raise ValueError(
                f"Please initialize `{type(self).__name__}` layer with a `Layer` instance. Found: {layer!r}"
            )
        self.layer = layer
        super().__init__(**kwargs)

    activity_regularizer = property(lambda self: self.layer.activity_regularizer)

    def build(self, input_shape: Any = None) -> None:
        if not self.layer.built:
            self.layer.build(input_shape)
            self.layer.built = True
        self.built = True

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"layer": serialize(self.layer)}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Mapping[str, Any] | None = None) -> Self:
        return cls(**_with_layers(config, custom_objects))


def _reshaped(
    x: TensorLike, leading: Sequence[TensorLike], first: int, sizes: Sequence[int | None] | None = None
) -> Tensor:
    """`x` with `leading` in place of its axes before `first`. The others have `sizes`, as far as known."""
    sizes = dims_of(x.shape)[first:] if sizes is None else sizes
    shape: TensorLike = None if all(sizes) else ops.shape(x)
    return ops.reshape(x, (*leading, *(size or shape[axis] for axis, size in enumerate(sizes, first))))


@register
class TimeDistributed(Wrapper):
    """Applies `layer` to every step of a sequence, by taking the steps as more examples."""

    supports_masking = True
    _self_latest: tuple[TensorLike, TensorLike] = (None, None)  # the inputs, and what `layer` got for them

    def build(self, input_shape: Any) -> None:  # type: ignore[override]
        dims = dims_of(input_shape)
        if len(dims) < 3:
            raise ValueError(f"`TimeDistributed` needs an input with at least 3 dimensions, received: {dims}")
        self.input_spec = InputSpec(shape=[None, None, *dims[2:]])
        super().build((dims[0], *dims[2:]))

    def _goes_step_by_step(self) -> bool:
        """Where 1.15 keeps batches of a known size apart: unless version 2 exports the layer's class."""
        ours = next(base for base in type(self.layer).__mro__ if base.__module__.startswith("evergraph."))
        return self.layer.stateful or ours is Layer or getattr(ours, "_only_in_version_1", False)

    def call(self, inputs: TensorLike, training: TensorLike = None, mask: TensorLike = None) -> Tensor:
        batch, steps = dims_of(inputs.shape)[:2]
        options = _taken_by(self.layer, training=training)
        if batch and self._goes_step_by_step():
            return rnn(lambda x, _: (self.layer(x, **options), []), inputs, [], input_length=steps)[1]
        length = steps or ops.shape(inputs)[1]
        examples = _reshaped(inputs, [-1], 2)
        self._self_latest = inputs, examples
        if mask is not None and _taken_by(self.layer, mask=mask):
            options["mask"] = _reshaped(mask, [-1], 2)
        results = self.layer(examples, **options)
        try:
            declared = dims_of(self.compute_output_shape(inputs.shape))[2:]
        except NotImplementedError:
            declared = None
        return _reshaped(results, [-1, length], 1, declared)

    def compute_mask(self, inputs: TensorLike, mask: TensorLike = None) -> TensorLike:
        batch, steps = dims_of(inputs.shape)[:2]
        if batch:
            return mask
        examples = self._self_latest[1] if self._self_latest[0] is inputs else inputs
        inner = None if mask is None else _reshaped(mask, [-1], 2)
        if self.layer.supports_masking or type(self.layer).compute_mask is not Layer.compute_mask:
            inner = self.layer.compute_mask(examples, inner)
            if inner is not None:
                return _reshaped(inner, [-1, steps or ops.shape(inputs)[1]], 1)
        while mask is not None and len(mask.shape) > 2:
            mask = math.any(mask, -1)
        return mask

    def compute_output_shape(self, input_shape: Any) -> TensorShape:
        batch, steps, *sizes = dims_of(input_shape)
        step = self.layer.compute_output_shape(TensorShape([batch, *sizes]))
        return TensorShape([batch, steps, *dims_of(step)[1:]])


_MERGES: dict[str | None, Callable[[Tensor, Tensor], Nest]] = {
    "concat": lambda forward, backward: concatenate([forward, backward]),
    "sum": operator.add,
    "mul": operator.mul,
    "ave": lambda forward, backward: (forward + backward) / 2,
    None: lambda forward, backward: [forward, backward],
}


def _copy(layer: Layer, go_backwards: bool) -> Layer:
    cell = getattr(layer, "cell", None)
    own_cells = {type(each).__name__: type(each) for each in (cell, *getattr(cell, "cells", ()))}
    with custom_object_scope(own_cells):
        return type(layer).from_config(layer.get_config() | {"go_backwards": go_backwards})


@register
class Bidirectional(TakesStates, Wrapper):
    """Two copies of a recurrent layer, one for each direction, and their outputs merged."""

    _emptied_keywords = ("initial_state", "constants")

    def __init__(
        self,
        layer: Layer,
        merge_mode: str | None = "concat",
        weights: Sequence[ArrayLike] | None = None,
        backward_layer: Layer | None = None,
        **kwargs: Any,
    ) -> None:
        if merge_mode not in _MERGES:
            raise ValueError(f"Invalid merge mode {merge_mode!r}. It should be one of {list(_MERGES)}")
        if not isinstance(backward_layer, Layer | None):
            raise ValueError(f"`backward_layer` need to be a `Layer` instance, not {backward_layer!r}")
        super().__init__(layer, weights=weights, **kwargs)
        del self._tracked["layer"]  # only a pattern for the two that have weights
        self._self_backward = backward_layer and serialize(backward_layer)
        self.forward_layer = _copy(layer, layer.go_backwards)
        self.backward_layer = backward_layer or _copy(layer, not layer.go_backwards)
        if self.forward_layer.go_backwards == self.backward_layer.go_backwards:
            raise ValueError("Forward layer and backward layer should have different `go_backwards` value.")
        for name in ("stateful", "return_sequences", "return_state"):
            if getattr(self.backward_layer, name) != getattr(layer, name):
                raise ValueError(f"Both layers are expected to have the same value for attribute {name}")
            setattr(self, name, getattr(layer, name))
        for prefix, copy in (("forward_", self.forward_layer), ("backward_", self.backward_layer)):
            copy._name = prefix + copy.name
            if hasattr(copy, "zero_output_for_mask"):
                copy.zero_output_for_mask = copy.return_sequences
        self.merge_mode, self.input_spec = merge_mode, layer.input_spec

    def build(self, input_shape: Any) -> None:  # type: ignore[override]
        for layer in (self.forward_layer, self.backward_layer):
            with name_scope(layer.name):
                layer.build(input_shape)
                layer.built = True
        self.built = True

    def reset_states(self) -> None:
        self.forward_layer.reset_states()
        self.backward_layer.reset_states()

    def call(
        self,
        inputs: Nest,
        training: TensorLike = None,
        mask: Nest = None,
        initial_state: Nest = None,
        constants: Nest = None,
    ) -> Nest:
        inputs, given, constants = _standardize_args(inputs, initial_state, constants, self._num_constants)
        half, odd = divmod(len(given or ()), 2)
        if odd:
            raise ValueError(
                f"A Bidirectional RNN needs the `initial_state` of both directions, but got {given}"
            )
        options = _taken_by(self.layer, training=training, mask=nest.flatten(mask)[0])
        options |= {"constants": constants} if constants else {}
        starts = [{"initial_state": given[:half]}, {"initial_state": given[half:]}] if given else [{}, {}]
        forward = self.forward_layer(inputs, **starts[0], **options)
        backward = self.backward_layer(inputs, **starts[1], **options)
        states = []
        if self.return_state:
            forward, backward, states = forward[0], backward[0], forward[1:] + backward[1:]
        if self.return_sequences:
            backward = ops.reverse(backward, [0 if getattr(self.layer, "time_major", False) else 1])
        merged = _MERGES[self.merge_mode](forward, backward)
        return nest.flatten(merged) + states if self.return_state else merged

    def compute_mask(self, inputs: Nest, mask: Nest = None) -> Nest:
        masks = [nest.flatten(mask)[0] if self.return_sequences else None] * (1 if self.merge_mode else 2)
        masks += [None] * 2 * len(self.forward_layer.states) if self.return_state else []
        return masks[0] if len(masks) == 1 else masks

    def compute_output_shape(self, input_shape: Any) -> Any:
        layers = self.forward_layer, self.backward_layer
        forward, backward = (
            nest.flatten(convert_shapes(layer.compute_output_shape(input_shape), False)) for layer in layers
        )
        outputs = [forward[0]] if self.merge_mode else [forward[0], backward[0]]
        if self.merge_mode == "concat":
            outputs = [forward[0][:-1].concatenate(forward[0][-1] + backward[0][-1])]
        shapes = outputs + forward[1:] + backward[1:]
        return shapes[0] if len(shapes) == 1 else shapes

    @classmethod
    def _settings(cls) -> list[str]:
        return ["layer", "merge_mode"]

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | ({"backward_layer": self._self_backward} if self._self_backward else {})

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Mapping[str, Any] | None = None) -> Self:
        return cls._with_constants(_with_layers(config, custom_objects))
