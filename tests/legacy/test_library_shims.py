"""What libraries of TensorFlow's time need: old generated protos, `pkg_resources`, lists of weights."""

import pytest
from google.protobuf import descriptor_pb2, text_format

from tests.legacy.test_shims import run

LABELS = """
name: "labels.proto" package: "labels" dependency: "tensorflow/core/framework/tensor_shape.proto"
enum_type { name: "Kind" value { name: "CAT" number: 1 } value { name: "DOG" number: 2 } }
message_type {
  name: "Label" oneof_decl { name: "which" } extension_range { start: 100 end: 200 }
  nested_type { name: "Box" field { name: "side" number: 1 type: TYPE_FLOAT label: LABEL_OPTIONAL } }
  field { name: "kind" number: 1 type: TYPE_ENUM type_name: ".labels.Kind" label: 1 oneof_index: 0 }
  field { name: "box" number: 2 type: TYPE_MESSAGE type_name: ".labels.Label.Box" label: 1 }
  field { name: "shape" number: 3 type: TYPE_MESSAGE type_name: ".tensorflow.TensorShapeProto" label: 1 }
}
extension { name: "note" number: 100 type: TYPE_STRING extendee: ".labels.Label" label: 1 }
"""

DESCRIPTORS = """
from google.protobuf import descriptor as _descriptor, message as _message, reflection as _reflection
from google.protobuf import symbol_database
from google.protobuf.internal import enum_type_wrapper
from tensorflow.core.framework import tensor_shape_pb2
_sym_db = symbol_database.Default()
DESCRIPTOR = _descriptor.FileDescriptor(name="labels.proto", package="labels", serialized_pb={data!r})
_KIND = _descriptor.EnumDescriptor(name="Kind", full_name="labels.Kind", values=[
    _descriptor.EnumValueDescriptor(name="CAT", index=0, number=1, options=None, type=None)])
_sym_db.RegisterEnumDescriptor(_KIND)
Kind = enum_type_wrapper.EnumTypeWrapper(_KIND)
note = _descriptor.FieldDescriptor(
    name="note", full_name="labels.note", default_value=unicode("", "utf-8"), is_extension=True)
_BOX = _descriptor.Descriptor(name="Box", full_name="labels.Label.Box", file=DESCRIPTOR)
_LABEL = _descriptor.Descriptor(name="Label", full_name="labels.Label", nested_types=[_BOX])
_BOX.containing_type = _LABEL
_LABEL.fields_by_name["shape"].message_type = tensor_shape_pb2._TENSORSHAPEPROTO
_LABEL.oneofs_by_name["which"].fields.append(_LABEL.fields_by_name["kind"])
DESCRIPTOR.message_types_by_name["Label"] = _LABEL
_sym_db.RegisterFileDescriptor(DESCRIPTOR)
{classes}
_sym_db.RegisterMessage(Label)
Label.RegisterExtension(note)
DESCRIPTOR._options = None
"""
CALLS = """
Label = _reflection.GeneratedProtocolMessageType("Label", (_message.Message,), dict(
    Box=_reflection.GeneratedProtocolMessageType("Box", (_message.Message,), dict(DESCRIPTOR=_BOX)),
    DESCRIPTOR=_LABEL, __module__="labels_pb2"))
"""
CLASSES = """
class Label(_message.Message):
    __metaclass__ = _reflection.GeneratedProtocolMessageType
    class Box(_message.Message):
        __metaclass__ = _reflection.GeneratedProtocolMessageType
        DESCRIPTOR = _BOX
    DESCRIPTOR = _LABEL
"""


@pytest.mark.parametrize("protoc", ["2.5", "3.6"])
def test_files_from_old_protoc_import_and_leave_protobuf_fast(tmp_path, protoc):
    data = text_format.Parse(LABELS, descriptor_pb2.FileDescriptorProto()).SerializeToString()
    data, classes = (data.decode("latin1"), CLASSES) if protoc == "2.5" else (data, CALLS)
    (tmp_path / "labels_pb2.py").write_text(DESCRIPTORS.format(data=data, classes=classes), "utf-8")
    source = """
        import tensorflow as tf
        from google.protobuf.internal import api_implementation
        from labels_pb2 import Kind, Label, note
        label = Label(kind=Kind.Value("DOG"), box=Label.Box(side=2), shape=tf.TensorShape([3]).as_proto())
        label.Extensions[note] = "good"
        label = Label.FromString(label.SerializeToString())
        print(label.WhichOneof("which"), label.kind, label.box.side, tf.TensorShape(label.shape))
        print(label.Extensions[note], api_implementation.Type())
    """
    done = run(tmp_path, source, "-m", "evergraph", "run")

    assert done.stdout == "kind 2 2.0 (3,)\ngood upb\n", done.stderr
    assert "old.py:4: ShimWarning" in done.stderr
    assert not list(tmp_path.rglob("labels_pb2*.pyc"))


def test_pkg_resources_gives_versions_files_and_entry_points(tmp_path):
    (tmp_path / "zoo").mkdir()
    (tmp_path / "zoo" / "__init__.py").touch()
    (tmp_path / "zoo" / "names.txt").write_text("cat")
    source = """
        import unittest, six
        from evergraph.legacy.shims import packages
        import pkg_resources as old
        assert old.get_distribution("six").version == old.require("six>=1")[0].version == six.__version__
        assert old.parse_version("1.15.0") > old.parse_version("1.4")
        unittest.TestCase().assertRaises(old.VersionConflict, old.require, "six<1")
        unittest.TestCase().assertRaises(old.DistributionNotFound, old.get_distribution, "never-existed")
        assert "pytest" in [point.name for point in old.iter_entry_points("console_scripts")]
        print(old.resource_string("zoo", "names.txt"), old.resource_exists(__name__, "zoo/names.txt"))
        print(packages.get_distribution("tensorflow"), packages.working_set.by_key["tensorflow"].version)
    """
    done = run(tmp_path, source, "-m", "evergraph", "run")

    assert done.stdout == "b'cat' True\ntensorflow 1.15.5 1.15.5\n", done.stderr


def test_lists_of_unequal_arrays_are_saved_as_objects(tmp_path):
    source = """
        import io, numpy as np
        weights = [np.ones((3, 2)), np.zeros(3), np.ones(2)]
        for save in (np.savez, np.savez_compressed):
            file = io.BytesIO()
            save(file, [1, 2], params=weights)
            file.seek(0)
            stored = np.load(file, allow_pickle=True)
            print([array.shape for array in stored["params"]], stored["arr_0"].dtype.kind)
        np.save(__file__ + ".npy", weights)
        print(np.load(__file__ + ".npy", allow_pickle=True)[1])
    """
    done = run(tmp_path, source, "-m", "evergraph", "run")

    assert done.stdout == "[(3, 2), (3,), (2,)] i\n" * 2 + "[0. 0. 0.]\n", done.stderr
