"""Dtypes, constants, shapes, device names, nests and errors, outside any session."""

import collections
import copy
import pickle

import numpy as np
import tensorflow as tf
from probe import raises, show

Point = collections.namedtuple("Point", "y x")


def outcome(label, function):
    try:
        print(label, repr(function()))
    except Exception as error:
        print(label, type(error).__name__)


def case_dtype_properties():
    names = "float16 float32 float64 int8 uint16 uint64 bool string complex64 qint8 bfloat16 resource"
    for dtype in map(tf.as_dtype, [*names.split(), "int32_ref", "half", "double_ref"]):
        print(repr(dtype), dtype, dtype.as_datatype_enum, dtype.size, dtype.base_dtype.name)
        print(dtype.is_integer, dtype.is_unsigned, dtype.is_floating, dtype.is_complex)
        print(dtype.is_quantized, dtype.is_numpy_compatible, dtype.real_dtype.name)
        outcome("range", lambda: (float(dtype.min), float(dtype.max)))
        print(pickle.loads(pickle.dumps(dtype)) == dtype == copy.deepcopy(dtype))


def case_what_names_a_dtype():
    values = [float, bool, object, int, str, np.int16, np.dtype("U3"), np.str_, 9, 99, "int", None]
    for index, value in enumerate(values):
        outcome(index, lambda: tf.as_dtype(value))
    print(tf.float32 == np.float32, tf.float32 == "float32", tf.float32 != "x", tf.int32 == 3)
    ref = tf.as_dtype("float32_ref")
    print(tf.float32.is_compatible_with(ref), ref.is_compatible_with(tf.float32))


def case_constants_infer_and_check_their_dtype():
    values = [1, 2**40, 2**70, 1.5, 1e300, True, 1j, "é", b"a\0", [], [[]], [True, 2], [1, 2.5]]
    values += [[1, "a"], None, [None], [[1], [1, 2]], {1: 2}, np.float64(1.5), [np.int8(1)]]
    values += [np.array([1.5]), np.array(["a"]), [np.float64(1)], ((1, 2), (3, 4))]
    for index, value in enumerate(values):
        for dtype in (None, tf.int64, tf.float32):
            outcome((index, dtype), lambda: tf.get_static_value(tf.constant(value, dtype)).dtype)
    show("wraps", tf.get_static_value(tf.constant([300, -1], tf.uint8)))
    show("pads", tf.get_static_value(tf.constant(["a", "b"], shape=[2, 2])))
    show("empty", tf.get_static_value(tf.constant([], shape=[2])))
    raises("number as text", lambda: tf.constant(1, tf.string))
    raises("number as bool", lambda: tf.constant(1, tf.bool))


def case_tensor_protos_use_tensorflows_fields():
    for dtype in "float16 float32 float64 int8 uint8 uint16 int32 int64 complex64 bool".split():
        for value in (np.ones([], dtype), np.arange(3).astype(dtype), np.zeros([0, 2], dtype)):
            proto = tf.make_tensor_proto(value)
            print(dtype, proto.SerializeToString().hex())
            show("back", tf.make_ndarray(proto))
    short = tf.make_tensor_proto([1, 2], shape=[2, 2])
    show(str(list(short.int_val)), tf.make_ndarray(short))
    show("text", tf.make_ndarray(tf.make_tensor_proto([["a", "b\0"]])))
    raises("long", lambda: tf.make_tensor_proto([1, 2], shape=[1]))
    raises("no broadcast", lambda: tf.make_tensor_proto([1, 2], shape=[3], allow_broadcast=True))


def case_dimensions_in_numpy_and_python():
    shape = tf.TensorShape([2, 3])
    print(repr(np.prod(shape)), np.zeros(shape).shape, [0] * shape[0], list(range(shape[1])))
    print(repr(np.int64(2) * shape[0]), repr(7 % shape[1]), repr(7 // shape[0]), "%d" % shape[0])
    print(shape == [2, 3], shape != (2, 4), [1] + shape, shape[::-1], tuple(shape) == (2, 3))
    for label, function in {
        "divide": lambda: shape[0] / 2,
        "negative": lambda: shape[0] * -1,
        "below zero": lambda: shape[0] - 3,
        "fraction": lambda: shape[0] + 0.5,
        "hash": lambda: hash(shape[0]),
        "unknown": lambda: int(tf.Dimension(None)),
        "compare unknown": lambda: tf.Dimension(None) < 3,
        "unknown rank differs": lambda: tf.TensorShape(None) != shape,
        "slice unknown": lambda: (tf.TensorShape(None)[1:3], tf.TensorShape(None)[-1:]),
        "from proto": lambda: tf.TensorShape(tf.TensorShape([None, 1]).as_proto()),
    }.items():
        outcome(label, function)
    x = tf.placeholder(tf.float32, [None, 2])
    print(x.shape == x.shape, x.shape == tf.identity(x).shape)


def case_v2_shapes_hold_plain_sizes():
    tf.enable_v2_tensorshape()
    shape = tf.TensorShape([None, 3])
    print(repr(shape), shape, list(shape), shape[1], shape.dims, tf.TensorShape(None)[0])
    print(tf.dimension_value(shape[1]), repr(tf.dimension_at_index(shape, 1)))
    tf.disable_v2_tensorshape()
    print(repr(shape))


def case_device_names():
    for name in ("", "/cpu:0", "gpu:*", "/task:1/job:ps/device:XLA_CPU:3", "/x:0", "/cpu:0/gpu:0"):
        outcome(name, lambda: tf.DeviceSpec.from_string(name).to_string())
    spec = tf.DeviceSpec(job="ps", device_type="gpu", device_index=1)
    spec.merge_from(tf.DeviceSpec.from_string("/task:2/cpu"))
    print(spec.to_string(), spec.replace(job=None).to_string(), spec == spec.replace())


def case_nests_keep_their_containers():
    ordered = collections.OrderedDict([("b", 1), ("a", (2, 3))])
    tree = [Point(ordered, "text"), {"z": None, "y": []}]
    print(tf.nest.flatten(tree), tf.nest.flatten(1), tf.nest.is_nested({1}))
    point, rest = tf.nest.pack_sequence_as(tree, list("vwxyz"))
    print(type(point).__name__, list(point.y.items()), point.x, rest)
    print(tf.nest.map_structure(max, [1, (5,)], (2, [3]), check_types=False))
    for other in ((1,), [1, 2], [[1]], 1):
        raises("differs", lambda: tf.nest.assert_same_structure([1], other))
    raises("keys", lambda: tf.nest.assert_same_structure({"a": 1}, {"b": 1}))
    raises("too few", lambda: tf.nest.pack_sequence_as([1, 2], [1]))
    sparse = tf.SparseTensor([[0]], [1.0], [2])
    print(len(tf.nest.flatten(sparse)), len(tf.nest.flatten(sparse, expand_composites=True)))


def case_error_classes_and_codes():
    for code in range(1, 17):
        cls = tf.errors.exception_type_from_error_code(code)
        error = pickle.loads(pickle.dumps(cls(None, None, "why")))
        print(type(error).__name__, error, error.error_code, error.op, error.node_def)
        print(tf.errors.error_code_from_exception_type(cls), isinstance(error, tf.OpError))
