"""Saving cuDNN's flat parameters under the keys of ordinary cells, so that either can restore the other."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence

from evergraph import ops
from evergraph.contrib.cudnn_rnn import converters, modes
from evergraph.graph import (
    Operation,
    SaveableObject,
    SaveSpec,
    Tensor,
    Trackable,
    executing_eagerly,
)
from evergraph.variables import VariableScope, VariableV2


class CudnnOpaqueParamsSaveable(SaveableObject):
    """Stores `opaque_params` with the keys of a `MultiRNNCell` or `stack_bidirectional_rnn` in `scope`."""

    _format_converter_cls: type[converters.CudnnParamsFormatConverter]
    _rnn_cell_name: str
    # The scopes within a cell, each of which has a kernel and a bias.
    _cell_parts: tuple[str, ...] = ("",)

    def __init__(
        self,
        opaque_params: VariableV2,
        num_layers: int,
        num_units: int,
        input_size: int,
        input_mode: str = modes.CUDNN_INPUT_LINEAR_MODE,
        direction: str = modes.CUDNN_RNN_UNIDIRECTION,
        scope: VariableScope | str | None = None,
        name: str = "cudnn_rnn_saveable",
    ) -> None:
        self._variables = self.stands_for = opaque_params
        self.format_converter = self._format_converter_cls(
            num_layers, num_units, input_size, input_mode=input_mode, direction=direction
        )
        places = ["rnn/multi_rnn_cell/cell_{}"]
        if direction == modes.CUDNN_RNN_BIDIRECTION:
            places = [f"stack_bidirectional_rnn/cell_{{}}/bidirectional_rnn/{way}" for way in ("fw", "bw")]
        outer = scope.name if isinstance(scope, VariableScope) else scope
        keys = [
            "/".join(filter(None, [outer, place.format(layer), self._rnn_cell_name, part, kind]))
            for kind in ("kernel", "bias")
            for layer in range(num_layers)
            for place in places
            for part in self._cell_parts
        ]
        # An eager tensor would keep the values of this moment, so each save reads them anew.
        values = (
            [functools.partial(self._current, index) for index in range(len(keys))]
            if executing_eagerly()
            else self._converted()
        )
        dtype = opaque_params.dtype.base_dtype
        specs = [SaveSpec(value, "", key, dtype) for value, key in zip(values, keys)]
        super().__init__(self if executing_eagerly() else ops.identity(opaque_params), specs, name)

    def _converted(self) -> list[Tensor]:
        return [
            tensor
            for part in self.format_converter.opaque_to_tf_canonical(self._variables)
            for tensor in part
        ]

    def _current(self, index: int) -> Tensor:
        return self._converted()[index]

    def restore(self, restored_tensors: Sequence[Tensor], restored_shapes: object) -> Tensor:
        params = self.format_converter.tf_canonical_to_opaque(restored_tensors)
        return ops.assign(self._variables, params, validate_shape=False)


class CudnnLSTMSaveable(CudnnOpaqueParamsSaveable):
    """Has the keys of `CudnnCompatibleLSTMCell`."""

    _format_converter_cls = converters.CudnnParamsFormatConverterLSTM
    _rnn_cell_name = "cudnn_compatible_lstm_cell"


class CudnnGRUSaveable(CudnnOpaqueParamsSaveable):
    """Has the keys of `CudnnCompatibleGRUCell`."""

    _format_converter_cls = converters.CudnnParamsFormatConverterGRU
    _rnn_cell_name = "cudnn_compatible_gru_cell"
    _cell_parts = ("gates", "candidate/input_projection", "candidate/hidden_projection")


class CudnnRNNTanhSaveable(CudnnOpaqueParamsSaveable):
    """Has the keys of `BasicRNNCell`."""

    _format_converter_cls = converters.CudnnParamsFormatConverterTanh
    _rnn_cell_name = "basic_rnn_cell"


class CudnnRNNReluSaveable(CudnnOpaqueParamsSaveable):
    """Has the keys of `BasicRNNCell`."""

    _format_converter_cls = converters.CudnnParamsFormatConverterRelu
    _rnn_cell_name = "basic_rnn_cell"


class _WeightSaveable(SaveableObject):
    """One of the tensors of `whole`. The variable is assigned when the last of them has arrived."""

    def __init__(self, whole: SaveableObject, index: int, arrived: dict[int, Tensor], name: str) -> None:
        self._whole, self._index, self._arrived = whole, index, arrived
        spec = whole.specs[index]
        super().__init__(self, [SaveSpec(lambda: spec.tensor, "", name, spec.dtype, spec.device)], name)

    def restore(self, restored_tensors: Sequence[Tensor], restored_shapes: object) -> Tensor | Operation:
        self._arrived[self._index] = restored_tensors[0]
        if len(self._arrived) < len(self._whole.specs):
            return ops.no_op()
        return self._whole.restore([self._arrived.pop(index) for index in sorted(self._arrived)], None)


class _Weight(Trackable):
    """Looks like a variable to `tf.train.Checkpoint`."""

    def __init__(self, saveable: Callable[..., SaveableObject]) -> None:
        self._saveable_for = saveable

    def _gather_saveables_for_checkpoint(self) -> Mapping[str, Callable[..., SaveableObject]]:
        return {"VARIABLE_VALUE": self._saveable_for}


def as_cell_objects(whole: SaveableObject) -> dict[str, object]:
    """The children that a `MultiRNNCell` with these weights has. One layer also passes for a lone cell."""
    arrived: dict[int, Tensor] = {}
    count = len(whole.specs)
    weights = [_Weight(functools.partial(_WeightSaveable, whole, index, arrived)) for index in range(count)]
    cells = [{"kernel": kernel, "bias": bias} for kernel, bias in zip(weights, weights[count // 2 :])]
    return {**(cells[0] if len(cells) == 1 else {}), **{f"cell-{n}": cell for n, cell in enumerate(cells)}}
