"""`create_training_graph` and `create_eval_graph`, which put fake quantization into a graph in place."""

from __future__ import annotations

from evergraph.contrib.quantize.edges import ADDS, folder, readers, reroute, source
from evergraph.contrib.quantize.fold_batch_norms import fold_batch_norms
from evergraph.contrib.quantize.layers import Layer, find_layers
from evergraph.contrib.quantize.quant_ops import Quantizer
from evergraph.graph import Graph, Operation, Tensor, get_default_graph

# Ops whose results need no more levels than their input has.
_RANGE_KEEPING = ("Reshape", "Identity", "BatchToSpaceND", "SpaceToBatchND", "MaxPool", "Max")
_RECTIFIERS = ("Relu", "Relu6")


def _is_quantized_later(tensor: Tensor) -> bool:
    return any(
        op.type.startswith("FakeQuant")
        or (op.type in ("Reshape", "Identity") and _is_quantized_later(op.outputs[0]))
        for op in tensor.consumers()
    )


class _Rewrite:
    def __init__(self, graph: Graph, weights: Quantizer, activations: Quantizer, scope: str | None) -> None:
        self._graph, self._weights, self._activations = graph, weights, activations
        self._scope = scope.rstrip("/") + "/" if scope else ""
        self._done: set[Operation] = set()

    def run(self) -> None:
        for layer in find_layers(self._graph):
            self._quantize_layer(layer)
        for op in self._graph.get_operations():
            if self._is_loose_arithmetic(op):
                self._quantize_result(op, f"{op.name}/activation_{op.type}_quant")

    def _insert(
        self, quantizer: Quantizer, tensor: Tensor, name: str, only_inside: bool, first_low: float = -6.0
    ) -> None:
        consumers = readers(tensor)
        if only_inside and not all(op.name.startswith(self._scope) for op in consumers):
            return
        if not _is_quantized_later(tensor):
            outer = self._graph.get_name_scope()
            reroute(tensor, quantizer(tensor, name.removeprefix(f"{outer}/"), first_low), consumers)

    def _quantize_result(
        self, op: Operation, name: str, only_inside: bool = False, first_low: float = -6.0
    ) -> None:
        self._done.add(op)
        if op.name.startswith(self._scope):
            self._insert(self._activations, op.outputs[0], name, only_inside, first_low)

    def _quantize_layer(self, layer: Layer) -> None:
        own = folder(layer.product.name)
        # A sum with a shortcut belongs to the block around the layer.
        block = folder(own) if layer.bypass else own
        self._insert(self._weights, layer.weights, own + "weights_quant", only_inside=True)
        if layer.activation:
            self._quantize_result(layer.activation, block + "act_quant", first_low=0.0)
        if layer.bypass and layer.bias_add:
            self._quantize_result(layer.bias_add, own + "conv_quant", only_inside=True)
        late = layer.late_bypass
        if late and not readers(late.outputs[0], _RECTIFIERS):
            self._quantize_result(late, folder(late.name) + "post_activation_bypass_quant")

    def _is_loose_arithmetic(self, op: Operation) -> bool:
        """Whether this is a sum or product of a quantized value, outside any layer."""
        if op.type not in (*ADDS, "Mul") or op in self._done:
            return False
        consumers = op.outputs[0].consumers()
        if len(consumers) == 1 and consumers[0].type in _RECTIFIERS:
            return False
        origins = (source(tensor, _RANGE_KEEPING).op for tensor in op.inputs)
        return any(
            each.type.startswith("FakeQuant") or each.name.endswith("delayed_quant/Merge") for each in origins
        )


def _rewrite(
    graph: Graph | None,
    is_training: bool,
    weight_bits: int,
    activation_bits: int,
    symmetric: bool,
    quant_delay: int | None,
    freeze_bn_delay: int | None,
    scope: str | None,
) -> None:
    graph = graph or get_default_graph()
    kinds = {op.type.removeprefix("Resource").removeprefix("Sparse") for op in graph.get_operations()}
    if steps := sorted(kind for kind in kinds if kind.startswith("Apply")):
        raise ValueError(
            f"Training op found in graph, exiting {steps}. Quantize the graph before `minimize`."
        )
    weights = Quantizer(weight_bits, True, is_training, symmetric, quant_delay)
    activations = Quantizer(activation_bits, False, is_training, symmetric, quant_delay)
    with graph.as_default():
        fold_batch_norms(graph, is_training, freeze_bn_delay)
        _Rewrite(graph, weights, activations, scope).run()


def experimental_create_training_graph(
    input_graph: Graph | None = None,
    weight_bits: int = 8,
    activation_bits: int = 8,
    symmetric: bool = False,
    quant_delay: int = 0,
    freeze_bn_delay: int | None = None,
    scope: str | None = None,
) -> None:
    """`create_training_graph` with other widths, for the ops under `scope`.

    After `freeze_bn_delay` steps, folded batch norms use their moving statistics and stop updating them.
    """
    _rewrite(input_graph, True, weight_bits, activation_bits, symmetric, quant_delay, freeze_bn_delay, scope)


def experimental_create_eval_graph(
    input_graph: Graph | None = None,
    weight_bits: int = 8,
    activation_bits: int = 8,
    symmetric: bool = False,
    quant_delay: int | None = None,
    scope: str | None = None,
) -> None:
    """`create_eval_graph` for what `experimental_create_training_graph` trained."""
    _rewrite(input_graph, False, weight_bits, activation_bits, symmetric, quant_delay, None, scope)


def create_training_graph(input_graph: Graph | None = None, quant_delay: int = 0) -> None:
    """Round weights and activations to 8 bits from step `quant_delay` on, and learn their ranges."""
    experimental_create_training_graph(input_graph, quant_delay=quant_delay)


def create_eval_graph(input_graph: Graph | None = None) -> None:
    """Round weights and activations to 8 bits, in the ranges that training has learned."""
    experimental_create_eval_graph(input_graph)
