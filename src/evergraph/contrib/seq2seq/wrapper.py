"""`AttentionWrapper`, the cell that attends to a memory at every step."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from evergraph import ops
from evergraph.contrib.framework.tensors import with_same_shape
from evergraph.contrib.seq2seq.attention import AttentionMechanism, projection
from evergraph.graph import Tensor, TensorShape, control_dependencies, dtypes, name_scope, nest
from evergraph.layers.recurrent.cell import RNNCell, assert_like_rnncell
from evergraph.layers.recurrent.sizes import zero_state_tensors


class AttentionWrapperState(NamedTuple):
    """An `AttentionWrapper`'s state. With several mechanisms, the last three fields are tuples."""

    cell_state: Any
    attention: Any
    time: Any
    alignments: Any
    alignment_history: Any
    attention_state: Any

    def clone(self, **kwargs: Any) -> AttentionWrapperState:
        """A copy with other values for some fields. They must have the shapes of the old ones."""

        def in_place_of(old: Any, new: Any) -> Any:
            if isinstance(old, Tensor) and isinstance(new, Tensor):
                return with_same_shape(old, new)
            return new

        return nest.map_structure(in_place_of, self, self._replace(**kwargs))


def compute_attention(
    attention_mechanism: Any, cell_output: Tensor, attention_state: Any, attention_layer: Any
) -> tuple[Tensor, Tensor, Any]:
    """One mechanism's `(attention, alignments, next_state)`."""
    alignments, state = attention_mechanism(cell_output, state=attention_state)
    context = ops.squeeze(ops.matmul(ops.expand_dims(alignments, 1), attention_mechanism.values), [1])
    if attention_layer is not None:
        context = attention_layer(ops.concat([cell_output, context], 1))
    return context, alignments, state


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list | tuple) else (value,)


class AttentionWrapper(RNNCell):
    """A cell whose output queries one mechanism or several, and whose next input includes the answer.

    The answer is the weighted memory, or, with an attention layer, that layer's mix of it with the cell's
    output. For beam search, the memory, its lengths and the initial state must come from `tile_batch`.
    """

    def __init__(
        self,
        cell: Any,
        attention_mechanism: Any,
        attention_layer_size: Any = None,
        alignment_history: bool = False,
        cell_input_fn: Callable[[Any, Any], Any] | None = None,
        output_attention: bool = True,
        initial_cell_state: Any = None,
        name: str | None = None,
        attention_layer: Any = None,
        attention_fn: Callable[..., Any] | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(name=name, dtype=dtype)
        assert_like_rnncell("cell", cell)
        mechanisms = _as_tuple(attention_mechanism)
        for mechanism in mechanisms:
            if not isinstance(mechanism, AttentionMechanism):
                raise TypeError(
                    "attention_mechanism must be an AttentionMechanism or list of multiple "
                    f"AttentionMechanism instances, saw type: {type(mechanism).__name__}"
                )
        if cell_input_fn is not None and not callable(cell_input_fn):
            raise TypeError(f"cell_input_fn must be callable, saw type: {type(cell_input_fn).__name__}")
        self._cell, self._attention_mechanisms = cell, mechanisms
        self._is_multi = isinstance(attention_mechanism, list | tuple)
        self._cell_input_fn = cell_input_fn or (lambda inputs, attention: ops.concat([inputs, attention], -1))
        self._attention_fn = attention_fn or compute_attention
        self._output_attention, self._alignment_history = output_attention, alignment_history
        self._attention_layers = self._layers_from(attention_layer_size, attention_layer)
        self._attention_layer_size = self._answer_size()
        self._initial_cell_state = None
        if initial_cell_state is not None:
            with name_scope(name, "AttentionWrapperInit"):
                last = nest.flatten(initial_cell_state)[-1]
                rows = last.shape[0].value or ops.shape(last)[0]
                self._initial_cell_state = self._checked(initial_cell_state, rows, "check_initial_cell_state")

    def _layers_from(self, sizes: Any, layers: Any) -> tuple[Any, ...] | None:
        if sizes is not None and layers is not None:
            raise ValueError("Only one of attention_layer_size and attention_layer should be set")
        if sizes is not None:
            dtype = self._attention_mechanisms[0].dtype
            layers = [projection("attention_layer", size, dtype) for size in _as_tuple(sizes)]
        if layers is None:
            return None
        if len(_as_tuple(layers)) != len(self._attention_mechanisms):
            raise ValueError(
                "If provided, attention_layer_size or attention_layer must contain exactly one entry per "
                f"attention_mechanism, saw: {len(_as_tuple(layers))} vs {len(self._attention_mechanisms)}"
            )
        return _as_tuple(layers)

    def _answer_size(self) -> int:
        depths = [mechanism.values.shape[-1].value for mechanism in self._attention_mechanisms]
        if self._attention_layers is None:
            return sum(depths)
        return sum(
            layer.compute_output_shape([None, self._cell.output_size + depth])[-1].value
            for layer, depth in zip(self._attention_layers, depths)
        )

    def _batch_size_checks(self, batch_size: Any, error_message: str) -> list[Any]:
        return [
            ops.assert_equal(batch_size, mechanism.batch_size, message=error_message)
            for mechanism in self._attention_mechanisms
        ]

    def _checked(self, tensors: Any, batch_size: Any, name: str) -> Any:
        message = (
            f"In AttentionWrapper {self._base_name}: Non-matching batch sizes between the memory (encoder "
            "output) and the decoder. With BeamSearchDecoder, pass the memory through tile_batch, and give "
            "zero_state the batch size times the beam width."
        )
        with control_dependencies(self._batch_size_checks(batch_size, message)):
            return nest.map_structure(lambda tensor: ops.identity(tensor, name=name), tensors)

    def _item_or_tuple(self, seq: Iterable[Any]) -> Any:
        items = tuple(seq)
        return items if self._is_multi else items[0]

    @property
    def output_size(self) -> Any:
        return self._attention_layer_size if self._output_attention else self._cell.output_size

    @property
    def state_size(self) -> AttentionWrapperState:
        lengths = [mechanism.alignments_size for mechanism in self._attention_mechanisms]
        return AttentionWrapperState(
            cell_state=self._cell.state_size,
            attention=self._attention_layer_size,
            time=TensorShape([]),
            alignments=self._item_or_tuple(lengths),
            alignment_history=self._item_or_tuple(
                size if self._alignment_history else () for size in lengths
            ),
            attention_state=self._item_or_tuple(each.state_size for each in self._attention_mechanisms),
        )

    def zero_state(self, batch_size: Any, dtype: Any) -> AttentionWrapperState:
        def history(alignments: Tensor) -> Any:
            if not self._alignment_history:
                return ()
            return ops.TensorArray(dtype, size=0, dynamic_size=True, element_shape=alignments.shape)

        mechanisms = self._attention_mechanisms
        with name_scope(f"{type(self).__name__}ZeroState"):
            inner = self._initial_cell_state
            if inner is None:
                inner = self._cell.zero_state(batch_size, dtype)
            inner = self._checked(inner, batch_size, "checked_cell_state")
            alignments = [each.initial_alignments(batch_size, dtype) for each in mechanisms]
            return AttentionWrapperState(
                cell_state=inner,
                time=ops.zeros([], dtypes.int32),
                attention=zero_state_tensors(self._attention_layer_size, batch_size, dtype),
                alignments=self._item_or_tuple(alignments),
                attention_state=self._item_or_tuple(
                    each.initial_state(batch_size, dtype) for each in mechanisms
                ),
                alignment_history=self._item_or_tuple(map(history, alignments)),
            )

    def call(self, inputs: Any, state: Any) -> Any:
        if not isinstance(state, AttentionWrapperState):
            raise TypeError(
                f"Expected state to be instance of AttentionWrapperState. Received type {type(state)} "
                "instead. Use cell.zero_state(batch_size, dtype).clone(cell_state=encoder_state)."
            )
        output, cell_state = self._cell(self._cell_input_fn(inputs, state.attention), state.cell_state)
        output = self._checked(output, output.shape[0].value or ops.shape(output)[0], "checked_cell_output")
        earlier = [state.attention_state, state.alignment_history]
        previous, histories = earlier if self._is_multi else ([each] for each in earlier)
        results = []
        for index, mechanism in enumerate(self._attention_mechanisms):
            layer = self._attention_layers[index] if self._attention_layers else None
            answer, alignments, own = self._attention_fn(mechanism, output, previous[index], layer)
            history = histories[index].write(state.time, alignments) if self._alignment_history else ()
            results.append((answer, alignments, history, own))
        answers, *fields = zip(*results)
        attention = ops.concat(answers, 1)
        state = AttentionWrapperState(
            cell_state, attention, state.time + 1, *map(self._item_or_tuple, fields)
        )
        return attention if self._output_attention else output, state
