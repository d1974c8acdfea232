"""What `evergraph model show` says of a model, as plain data and as text."""

from __future__ import annotations

import collections
import dataclasses
import math
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence

from evergraph import errors
from evergraph.formats.keras_config import layer_configs
from evergraph.graph import Dims, Operation, Tensor
from evergraph.graph.walks import ancestors
from evergraph.inspection.checkpoints import contents, slots
from evergraph.inspection.models.confinement import outside_reach
from evergraph.inspection.models.locating import Kind, ModelFile
from evergraph.inspection.models.model import StoredModel
from evergraph.inspection.models.signatures import Signature
from evergraph.inspection.models.weights import open_weights
from evergraph.inspection.wording import byte_text, counted, shape_text, table
from evergraph.ops.core import DEFINITIONS

_MOST_ROWS = 24
_WIDTH = 100


@dataclasses.dataclass
class Endpoint:
    name: str
    tensor: str
    dtype: str
    shape: Dims


@dataclasses.dataclass
class Endpoints:
    inputs: list[Endpoint]
    optional_inputs: list[Endpoint]
    outputs: list[Endpoint]


@dataclasses.dataclass
class Parameters:
    count: int
    tensors: int
    bytes: int


@dataclasses.dataclass
class Problem:
    message: str
    # Whether it stands between the listed inputs and outputs.
    blocks: bool
    op: str | None = None
    nodes: list[str] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class Description:
    path: str
    kind: str
    written_by: str | None = None
    checkpoint: str | None = None
    tags: list[str] | None = None
    tag_sets: list[list[str]] = dataclasses.field(default_factory=list)
    signatures: dict[str, Endpoints] = dataclasses.field(default_factory=dict)
    # Only for a model without signatures.
    likely: Endpoints | None = None
    parameters: Parameters | None = None
    layers: dict[str, int] = dataclasses.field(default_factory=dict)
    ops: dict[str, int] = dataclasses.field(default_factory=dict)
    problems: list[Problem] = dataclasses.field(default_factory=list)


def _counts(names: Iterable[str]) -> dict[str, int]:
    return dict(sorted(collections.Counter(names).items(), key=lambda item: (-item[1], item[0])))


def _endpoints(signature: Signature) -> Endpoints:
    def listed(tensors: Mapping[str, Tensor]) -> list[Endpoint]:
        return [
            Endpoint(name, each.name, each.dtype.base_dtype.name, each.dims) for name, each in tensors.items()
        ]

    return Endpoints(listed(signature.inputs), listed(signature.optional), listed(signature.outputs))


def _add_weights(found: Description, file: ModelFile) -> None:
    try:
        reader = open_weights(file)
    except (errors.OpError, OSError, ValueError) as error:
        hint = " Name it with --checkpoint." * (file.checkpoint is None and file.kind is not Kind.KERAS)
        found.problems.append(Problem(f"{error}{hint}", blocks=True))
        return
    entries = contents.entries_of(reader)
    keys = {key for key in entries.keys() - slots.optimizer_keys(entries) if entries[key].dtype != "string"}
    size = sum(math.prod(reader.tensors[key].shape) for key in keys)
    found.parameters = Parameters(size, len(keys), contents.byte_count(reader, keys))
    if keras_file := getattr(reader, "file", None):
        found.written_by = f"Keras {keras_file.keras_version}"
        _, *layers = list(layer_configs(keras_file.config("model_config"))) or [{}]
        found.layers = _counts(str(layer["class_name"]) for layer in layers)


def _obstacle(op: Operation, fed: set[Tensor]) -> str | None:
    if "PyFunc" in op.type:
        return "calls a Python function, which no file holds"
    return outside_reach(op, fed) if op.type in DEFINITIONS else "is an op that evergraph does not have"


def _op_problems(model: StoredModel, signatures: Sequence[Signature]) -> Iterator[Problem]:
    """What the outputs need and cannot have, and then the missing ops that they do without."""
    groups: dict[tuple[str, str, bool], dict[str, None]] = collections.defaultdict(dict)
    for signature in signatures:
        fed = {*signature.inputs.values(), *model.assets}
        for op in ancestors(signature.outputs.values(), fed):
            if why := _obstacle(op, fed):
                groups[op.type, why, True][op.name] = None
    blocking = {op_type for op_type, _, _ in groups}
    for op in model.operations:
        if op.type not in blocking and ("PyFunc" in op.type or op.type not in DEFINITIONS):
            groups[op.type, _obstacle(op, set()) or "", False][op.name] = None
    for (op_type, why, blocks), nodes in groups.items():
        where = f"{counted(len(nodes), 'node')}, such as {next(iter(nodes))}"
        is_refused = op_type in DEFINITIONS and "PyFunc" not in op_type
        outcome = "It runs only with --trust." if is_refused else "Feed its output, or take one before it."
        message = f"{op_type} {why} ({where}). {outcome if blocks else 'The outputs do not need it.'}"
        yield Problem(message, blocks, op_type, list(nodes))


def describe(file: ModelFile, custom_objects: Mapping[str, object] | None = None) -> Description:
    """No op of the graph is run. A model that cannot be opened is described as far as its file goes."""
    info = file.meta_graph.meta_info_def
    found = Description(str(file.path), file.kind.value, checkpoint=file.checkpoint, tag_sets=file.tag_sets)
    found.written_by = f"TensorFlow {info.tensorflow_version}" if info.tensorflow_version else None
    found.tags = sorted(info.tags) if file.tag_sets else None
    _add_weights(found, file)
    try:
        with StoredModel(file, False, custom_objects) as model:
            signatures = list(model.signatures.values()) or [model.likely]
            found.problems += _op_problems(model, signatures)
    except ValueError as error:
        found.ops = _counts(node.op for node in file.meta_graph.graph_def.node)
        found.problems.append(Problem(str(error), blocks=True))
        return found
    found.ops = _counts(op.type for op in model.operations)
    found.signatures = {key: _endpoints(each) for key, each in model.signatures.items()}
    found.likely = None if model.signatures else _endpoints(model.likely)
    return found


def _endpoint_lines(endpoints: Endpoints) -> list[str]:
    rows: list[tuple[str, ...]] = []
    for role, listed in zip(("input", "optional", "output"), vars(endpoints).values()):
        for name, tensor, dtype, shape in map(dataclasses.astuple, listed[:_MOST_ROWS]):
            rows.append(
                (role, name, dtype, shape_text(shape), "" if tensor in (name, f"{name}:0") else tensor)
            )
        if len(listed) > _MOST_ROWS:
            rows.append((role, f"({len(listed) - _MOST_ROWS:,} more, in --json)", "", "", ""))
    return [f"  {line}" for line in table(rows)] or ["  none"]


def _count_lines(noun: str, counts: Mapping[str, int]) -> list[str]:
    # The mark keeps a name on one line with its count.
    listed = ", ".join(f"{name}\0{count:,}" for name, count in counts.items())
    lines = textwrap.wrap(f"{counted(sum(counts.values()), noun)}: {listed}", _WIDTH, subsequent_indent="  ")
    return [line.replace("\0", " ") for line in lines] if counts else []


def _tags_text(tags: Sequence[str]) -> str:
    return ",".join(tags) or '""'


def description_lines(found: Description) -> Iterator[str]:
    yield f"{found.path}: {found.kind}" + (f", from {found.written_by}" if found.written_by else "")
    if found.tags is not None:
        others = " or ".join(_tags_text(tags) for tags in found.tag_sets if tags != found.tags)
        yield f"Tags: {_tags_text(found.tags)}" + (f" (--tags also takes {others})" if others else "")
    if found.checkpoint:
        yield f"Checkpoint: {found.checkpoint}"
    if found.parameters:
        count, tensors, size = dataclasses.astuple(found.parameters)
        yield f"Parameters: {count:,} in {counted(tensors, 'tensor')}, {byte_text(size)}"
    for key, endpoints in found.signatures.items():
        yield from ("", f"Signature {key}:", *_endpoint_lines(endpoints))
    if found.likely:
        yield from ("", "Likely inputs and outputs:", *_endpoint_lines(found.likely))
    if counts := _count_lines("layer", found.layers) or _count_lines("op", found.ops):
        yield from ("", *counts)
    if found.problems:
        yield from ("", "Will not run:")
        yield from (f"  {line}".rstrip() for each in found.problems for line in each.message.split("\n"))
    else:
        yield from ("", "evergraph has all of its ops.")
