"""Loading the `_pb2.py` files that protoc wrote before 3.19.

Such a file holds its whole definition twice: serialized, and as calls that build and link descriptors, which
today's protobuf refuses. The loader keeps the first and turns the calls into look-ups, so protobuf itself is
unchanged and stays on its fast implementation.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType

from google.protobuf import descriptor, descriptor_pb2, descriptor_pool

_POOL = descriptor_pool.Default()
_HELPERS = "_evergraph_protos"
_LOOK_UPS = {
    "Descriptor": "FindMessageTypeByName",
    "EnumDescriptor": "FindEnumTypeByName",
    "FieldDescriptor": "FindFieldByName",
    "ServiceDescriptor": "FindServiceByName",
}
_LINKING_CALLS = ("append", "RegisterExtension")
# TensorFlow's own messages are in these packages here.
_TENSORFLOW_PACKAGES = ("tensorboard", "evergraph")


def _fields(
    messages: Iterable[descriptor_pb2.DescriptorProto],
) -> Iterator[descriptor_pb2.FieldDescriptorProto]:
    for message in messages:
        yield from (*message.field, *message.extension, *_fields(message.nested_type))


def _own_type(name: str) -> descriptor.Descriptor | descriptor.EnumDescriptor | None:
    """evergraph's type for one of TensorFlow's, such as `.tensorflow.TensorProto`."""
    for package in _TENSORFLOW_PACKAGES if name.startswith(".tensorflow.") else ():
        for find in (_POOL.FindMessageTypeByName, _POOL.FindEnumTypeByName):
            try:
                return find(package + name.removeprefix(".tensorflow"))
            except KeyError:
                continue
    return None


def add_file(serialized: str | bytes) -> descriptor.FileDescriptor:
    """Before protoc 2.6 the bytes were written as a plain string."""
    data = serialized.encode("latin1") if isinstance(serialized, str) else serialized
    file = descriptor_pb2.FileDescriptorProto.FromString(data)
    imports = [name for name in file.dependency if not name.startswith("tensorflow/core/")]
    if imports == file.dependency:
        return _POOL.AddSerializedFile(data)
    for field in (*file.extension, *_fields(file.message_type)):
        if own := _own_type(field.type_name):
            field.type_name = f".{own.full_name}"
            imports.append(own.file.name)
    public = [file.dependency[index] for index in file.public_dependency]
    file.dependency[:] = dict.fromkeys(imports)
    file.public_dependency[:] = [index for index, name in enumerate(file.dependency) if name in public]
    return _POOL.AddSerializedFile(file.SerializeToString())


def _called(node: ast.expr) -> str | None:
    return node.func.attr if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else None


def _only_links(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        return not isinstance(statement.targets[0], ast.Name)
    return isinstance(statement, ast.Expr) and _called(statement.value) in _LINKING_CALLS


def _look_up(call: ast.Call) -> ast.expr:
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    if (kind := _called(call)) == "FileDescriptor":
        function, argument = "add_file", given["serialized_pb"]
    elif kind in _LOOK_UPS:
        is_extension = "is_extension" in given and ast.literal_eval(given["is_extension"])
        function, argument = "FindExtensionByName" if is_extension else _LOOK_UPS[kind], given["full_name"]
    else:
        return call
    helper = ast.Subscript(ast.Name(_HELPERS, ast.Load()), ast.Constant(function), ast.Load())
    return ast.copy_location(ast.Call(helper, [argument], []), call)


def _declare_metaclass(definition: ast.ClassDef) -> None:
    """protoc 2.5 wrote message classes with Python 2's `__metaclass__`."""
    for statement in definition.body:
        match statement:
            case ast.Assign(targets=[ast.Name("__metaclass__")]):
                definition.keywords.append(ast.keyword("metaclass", statement.value))
            case ast.ClassDef():
                _declare_metaclass(statement)


class Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """The result is never cached, since a Python without evergraph would find it."""
        tree = ast.parse(self.get_data(self.path), self.path)
        tree.body = [statement for statement in tree.body if not _only_links(statement)]
        for statement in tree.body:
            if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Call):
                statement.value = _look_up(statement.value)
            elif isinstance(statement, ast.ClassDef):
                _declare_metaclass(statement)
        return compile(ast.fix_missing_locations(tree), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        finders = {name: getattr(_POOL, name) for name in (*_LOOK_UPS.values(), "FindExtensionByName")}
        setattr(module, _HELPERS, {"add_file": add_file, **finders})
        super().exec_module(module)
