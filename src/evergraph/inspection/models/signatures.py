"""A model's named inputs and outputs."""

from __future__ import annotations

import dataclasses
import difflib
from collections.abc import Iterable, Iterator, Mapping

from tensorboard.compat.proto.meta_graph_pb2 import MetaGraphDef, TensorInfo

from evergraph.graph import Graph, Tensor


@dataclasses.dataclass(frozen=True)
class Signature:
    """Tensors by the names that users give them. Those in `optional` may be fed, and have a value if not."""

    inputs: dict[str, Tensor]
    outputs: dict[str, Tensor]
    optional: dict[str, Tensor] = dataclasses.field(default_factory=dict)


def short_name(tensor: Tensor) -> str:
    return tensor.name.removesuffix(":0")


def by_name(tensors: Iterable[Tensor]) -> dict[str, Tensor]:
    return {short_name(tensor): tensor for tensor in tensors}


def find_tensor(graph: Graph, name: str, known: Mapping[str, Tensor]) -> Tensor:
    """By a name in `known`, a tensor's name, or an op's name for its first output."""
    if name in known:
        return known[name]
    try:
        return graph.get_tensor_by_name(name if ":" in name else f"{name}:0")
    except (KeyError, ValueError):
        names = [*known, *(op.name for op in graph.get_operations() if op.outputs)]
        close = [each for each in names if each.endswith(f"/{name}")] or difflib.get_close_matches(
            name, names
        )
        hint = f" Similar names: {', '.join(list(dict.fromkeys(close))[:3])}." if close else ""
        raise ValueError(f"The model has no tensor named {name!r}.{hint}") from None


def _parts(key: str, info: TensorInfo) -> Iterator[tuple[str, str]]:
    """A sparse or ragged tensor stands for several plain ones."""
    if info.HasField("coo_sparse"):
        for part in ("indices", "values", "dense_shape"):
            yield f"{key}/{part}", getattr(info.coo_sparse, f"{part}_tensor_name")
    elif info.HasField("composite_tensor"):
        for index, component in enumerate(info.composite_tensor.components):
            yield from _parts(f"{key}/{index}", component)
    else:
        yield key, info.name


def _tensors(graph: Graph, infos: Mapping[str, TensorInfo]) -> dict[str, Tensor]:
    names = dict(part for key in sorted(infos) for part in _parts(key, infos[key]))
    return {key: find_tensor(graph, name, {}) for key, name in names.items()}


def stored_signatures(meta_graph: MetaGraphDef, graph: Graph) -> dict[str, Signature]:
    signatures = {}
    for key, stored in sorted(meta_graph.signature_def.items()):
        if key.startswith("__saved_model_"):
            continue
        try:
            inputs, outputs = _tensors(graph, stored.inputs), _tensors(graph, stored.outputs)
        except ValueError as error:
            raise ValueError(f"Its signature {key!r} does not fit its graph. {error}") from None
        optional = {name: each for name, each in inputs.items() if each.op.type == "PlaceholderWithDefault"}
        required = {name: each for name, each in inputs.items() if name not in optional}
        signatures[key] = Signature(required, outputs, optional) if required else Signature(inputs, outputs)
    return signatures
