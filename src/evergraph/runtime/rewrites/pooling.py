"""Searching a max pooling's windows once, for its result and its gradient."""

from __future__ import annotations

from evergraph.graph import dtypes
from evergraph.ops.nn.pool_ops import max_pool_grad_from_winners, max_pool_with_winners
from evergraph.ops.nn.windows import channel_axis
from evergraph.runtime.program import Node, Program
from evergraph.runtime.rewrites.editing import become, fused, is_real

_KEEPS_WINNERS = "_MaxPoolWithWinners"
_WINDOW = ("ksize", "strides", "padding", "data_format")


def _is_gradient_of(pool: Node, node: Node) -> bool:
    """Programs also call the gradient op on other images or windows, to undo a pooling."""
    return (
        pool.type in ("MaxPool", _KEEPS_WINNERS)
        and pool.inputs[0] is node.inputs[0]
        and all(pool.attrs[name] == node.attrs[name] for name in _WINDOW)
        and pool.attrs["ksize"][channel_axis(pool.attrs["data_format"])] == 1
    )


def keep_winners(program: Program) -> None:
    """A `MaxPool` gets a second result, the places of its maxima, which its gradient reads."""
    for node in program.nodes():
        if node.type != "MaxPoolGrad" or not is_real(node.outputs[0]):
            continue
        images, pooled, grad = node.inputs
        if not _is_gradient_of(pool := pooled.node, node):
            continue
        attrs = {name: pool.attrs[name] for name in (*_WINDOW, "T")}
        if pool.type == "MaxPool":
            like = [pooled, pooled]
            become(
                pool, fused(_KEEPS_WINNERS, max_pool_with_winners, [images], like, allocates=False, **attrs)
            )
            pool.add_output(dtypes.int64, None)
        inputs = [images, pool.outputs[1], grad]
        become(
            node, fused("_MaxPoolGradFromWinners", max_pool_grad_from_winners, inputs, node.outputs, **attrs)
        )
