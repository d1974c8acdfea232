"""Loading a SavedModel that holds a graph of objects, as TensorFlow 2 writes them."""

from __future__ import annotations

import functools
import inspect
import types
from typing import Any, NamedTuple

from tensorboard.compat.proto.meta_graph_pb2 import MetaGraphDef
from tensorboard.compat.proto.saved_object_graph_pb2 import FunctionSpec, SavedObject
from tensorboard.compat.proto.trackable_object_graph_pb2 import TrackableObjectGraph

import evergraph.ops.lookup  # noqa: F401
from evergraph.eager.concrete import flat
from evergraph.eager.saved_model.functions import LoadedObject, StoredFunction, StoredTrace
from evergraph.graph import (
    GraphKeys,
    Operation,
    Tensor,
    TensorShape,
    add_to_collection,
    apply_op,
    constant,
    dtypes,
    executing_eagerly,
)
from evergraph.graph.limits import limited_import
from evergraph.graph.literals import repeats_one_element
from evergraph.graph.naming import OP_NAME
from evergraph.graph.specs import TensorSpec
from evergraph.graph.tensor_protos import read_constant
from evergraph.graph.walks import reachable
from evergraph.platform.files import PathLike
from evergraph.saving.checkpoint_reader import CheckpointReader
from evergraph.saving.importing.functions import Library
from evergraph.saving.object_graph import GRAPH_KEY
from evergraph.saving.saved_model import loader
from evergraph.saving.saved_model.structures import StructureCoder
from evergraph.variables import ResourceVariable

_LISTS = ("trackable_list_wrapper", "trackable_tuple_wrapper")
_decode = StructureCoder().decode_proto


class Asset(NamedTuple):
    asset_path: Tensor


def _python_signature(spec: FunctionSpec) -> inspect.Signature:
    stored: Any = _decode(spec.fullargspec)
    names, defaults = stored.args[spec.is_method :], stored.defaults or ()
    given = dict(zip(reversed(names), reversed(defaults))) | (stored.kwonlydefaults or {})
    kind = inspect.Parameter
    groups = [
        (names, kind.POSITIONAL_OR_KEYWORD),
        (filter(None, [stored.varargs]), kind.VAR_POSITIONAL),
        (stored.kwonlyargs or (), kind.KEYWORD_ONLY),
        (filter(None, [stored.varkw]), kind.VAR_KEYWORD),
    ]
    return inspect.Signature(
        [kind(x, how, default=given.get(x, kind.empty)) for group, how in groups for x in group]
    )


class _Loader:
    def __init__(self, meta_graph: MetaGraphDef, export_dir: PathLike) -> None:
        self._meta_graph, self._nodes = meta_graph, meta_graph.object_graph_def.nodes
        self._library = Library(meta_graph.graph_def, meta_graph.meta_info_def.stripped_op_list)
        self._assets = loader.asset_paths(meta_graph, export_dir)
        self._stored = {node.name: node for node in meta_graph.graph_def.node}
        self._checkpoint = CheckpointReader(loader.variables_path(export_dir))
        self._saved = TrackableObjectGraph.FromString(self._checkpoint.get_tensor(GRAPH_KEY)).nodes
        self._trace = functools.cache(self._new_trace)
        # An optimizer's slots are no one's children, and stay on the disk.
        wanted = sorted(reachable([0], self._uses))
        with limited_import(self._library.node_count) as self._allowance:
            self.objects: dict[int, Any] = {index: self._new_object(index) for index in wanted}
        for index in wanted:
            self._add_children(self.objects[index], self._nodes[index])

    def _uses(self, index: int) -> list[int]:
        if not 0 <= index < len(self._nodes):
            raise ValueError(f"It refers to the object {index}, but has {len(self._nodes)}")
        node, traces = self._nodes[index], self._meta_graph.object_graph_def.concrete_functions
        names = [*node.function.concrete_functions, node.bare_concrete_function.concrete_function_name]
        captured = [other for name in names if name in traces for other in traces[name].bound_inputs]
        return [*(child.node_id for child in node.children), *captured]

    def _keys(self, index: int) -> list[str]:
        return (
            [each.checkpoint_key for each in self._saved[index].attributes]
            if index < len(self._saved)
            else []
        )

    def _new_object(self, index: int) -> object:
        node = self._nodes[index]
        match node.WhichOneof("kind"):
            case "variable":
                return self._variable(index)
            case "constant":
                stored = self._stored[node.constant.operation].attr["value"].tensor
                value = read_constant(stored)
                # An eager tensor holds every element.
                self._allowance.count_padding(value.nbytes * repeats_one_element(value))
                return constant(value, dtypes.as_dtype(stored.dtype))
            case "asset":
                name = self._meta_graph.asset_file_def[node.asset.asset_file_def_index].tensor_info.name
                return Asset(constant(self._assets[name]))
            case "function":
                traces = [functools.partial(self._trace, name) for name in node.function.concrete_functions]
                return StoredFunction(
                    functools.partial(_python_signature, node.function.function_spec), traces
                )
            case "bare_concrete_function":
                return None  # It needs the variables, so `_child` makes it.
        if node.user_object.identifier in _LISTS:
            return []
        return (
            {}
            if node.user_object.identifier in ("trackable_dict_wrapper", "signature_map")
            else LoadedObject()
        )

    def _variable(self, index: int) -> ResourceVariable:
        stored = self._nodes[index].variable
        if len(keys := self._keys(index)) != 1:
            raise ValueError(f"Its checkpoint has no value for the variable {stored.name!r}")
        value, dtype = self._checkpoint.get_tensor(keys[0]), dtypes.as_dtype(stored.dtype)
        name = stored.name if OP_NAME.match(stored.name) else None
        return ResourceVariable(
            value, stored.trainable, name=name, dtype=dtype, shape=TensorShape(stored.shape)
        )

    def _child(self, index: int) -> object:
        bare = self._nodes[index].bare_concrete_function
        if bare.concrete_function_name:
            return self._trace(bare.concrete_function_name, tuple(bare.argument_keywords))
        return self.objects[index]

    def _add_children(self, parent: object, node: SavedObject) -> None:
        children = {child.local_name: self._child(child.node_id) for child in node.children}
        if isinstance(parent, list):
            # What was not trackable, such as a number, leaves a gap.
            places = [int(name) for name in children if name.isdecimal()]
            parent += (children.get(str(place)) for place in range(max(places, default=-1) + 1))
        elif isinstance(parent, dict | LoadedObject):
            (parent if isinstance(parent, dict) else vars(parent)).update(children)

    def _captured(self, index: int) -> Tensor:
        found = self.objects[index]
        if isinstance(found, Tensor):
            return found
        if isinstance(found, ResourceVariable):
            return found.handle
        if isinstance(found, Asset):
            return found.asset_path
        if not self._nodes[index].HasField("resource"):
            kind = self._nodes[index].WhichOneof("kind")
            raise NotImplementedError(f"load_v2 cannot pass a {kind} to a stored function.")
        if "resource_handle" not in vars(found):
            found.resource_handle = found._create_resource()
        return found.resource_handle

    def _new_trace(self, name: str, keywords: tuple[str, ...] | None = None) -> StoredTrace:
        stored = self._meta_graph.object_graph_def.concrete_functions[name]
        arguments: Any = _decode(stored.canonicalized_input_signature)
        if keywords is not None:
            specs = [leaf for leaf in flat(arguments) if isinstance(leaf, TensorSpec)]
            for spec, keyword in zip(specs, keywords):
                spec.name = keyword

        def captures() -> list[Tensor]:
            return list(map(self._captured, stored.bound_inputs))

        def build(inputs: list[Tensor]) -> tuple[list[Tensor], list[Operation]]:
            call = self._library.call(name, inputs)
            return call.outputs, [call]

        variables = [x for x in map(self.objects.get, stored.bound_inputs) if isinstance(x, ResourceVariable)]
        return StoredTrace(name, build, captures, arguments, _decode(stored.output_signature), variables)

    def fill_resources(self) -> None:
        """Make each table, run its initializer, and give it the entries that the checkpoint has for it."""
        entries = {key for key in self._checkpoint.get_variable_to_dtype_map() if key.endswith("-keys")}
        resources = [index for index in self.objects if self._nodes[index].HasField("resource")]
        for index, handle in [(index, self._captured(index)) for index in resources]:
            initializers = [self.objects[index]._initialize()]
            for prefix in {key.removesuffix("-keys").removesuffix("-values") for key in self._keys(index)}:
                entries.discard(prefix + "-keys")
                parts = [self._checkpoint.get_tensor(prefix + part) for part in ("-keys", "-values")]
                initializers.append(apply_op("LookupTableImportV2", [handle, *parts]))
            for initializer in () if executing_eagerly() else initializers:
                add_to_collection(GraphKeys.TABLE_INITIALIZERS, initializer)
        if entries:
            raise NotImplementedError(f"load_v2 cannot tell which tables {sorted(entries)} belong to.")


def load_objects(meta_graph: MetaGraphDef, export_dir: PathLike) -> LoadedObject:
    loaded = _Loader(meta_graph, export_dir)
    loaded.fill_resources()
    root = loaded.objects[0]
    variables = [each for each in loaded.objects.values() if isinstance(each, ResourceVariable)]
    vars(root).setdefault("variables", variables)
    vars(root).setdefault("trainable_variables", [variable for variable in variables if variable.trainable])
    root.signatures = types.MappingProxyType(vars(root).get("signatures", {}))
    return root
