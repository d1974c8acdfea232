"""Parsing Examples, CSV and binary strings."""

import gzip
import zlib

import numpy as np
import tensorflow as tf

from tests.sweep import const, given, sweep


def feature(values):
    if not values:
        return tf.train.Feature(int64_list=tf.train.Int64List())
    if isinstance(values[0], bytes):
        return tf.train.Feature(bytes_list=tf.train.BytesList(value=values))
    if isinstance(values[0], float):
        return tf.train.Feature(float_list=tf.train.FloatList(value=values))
    return tf.train.Feature(int64_list=tf.train.Int64List(value=values))


def features(**lists):
    return tf.train.Features(feature={key: feature(values) for key, values in lists.items()})


def example(**lists):
    return tf.train.Example(features=features(**lists)).SerializeToString()


def sequence(context, **lists):
    lists = {key: tf.train.FeatureList(feature=map(feature, steps)) for key, steps in lists.items()}
    lists = tf.train.FeatureLists(feature_list=lists)
    return tf.train.SequenceExample(context=features(**context), feature_lists=lists).SerializeToString()


def texts(value):
    return given(np.array(value, object))


EXAMPLES = [
    example(n=[1, -2], s=[b"a\0", b""], long=[x / 2 for x in range(30)], i=[4, 1], j=[0, 1], w=[0.5, 1.5]),
    example(n=[3, 4, 5, 6], long=[1.0] * 30, empty=[]),
    b"",
]
SPECS = [
    {"n": tf.VarLenFeature(tf.int64), "s": tf.VarLenFeature(tf.string), "no": tf.VarLenFeature(tf.float32)},
    {"long": tf.FixedLenFeature([5, 6], tf.float32, np.zeros(30, np.float32))},
    {"s": tf.FixedLenFeature([2], tf.string, ["x", "y"]), "no": tf.FixedLenFeature([], tf.int64, 7)},
    {
        "n": tf.FixedLenSequenceFeature([2], tf.int64, True),
        "s": tf.FixedLenSequenceFeature([], tf.string, True, "-"),
    },
    {"n": tf.FixedLenSequenceFeature([3], tf.int64, True)},
    {"n": tf.FixedLenSequenceFeature([], tf.int64)},
    {"n": tf.FixedLenFeature([None], tf.int64)},
    {"n": tf.VarLenFeature(tf.string)},
    {"empty": tf.FixedLenFeature([], tf.int64, 1)},
]
SPARSE = [
    {"p": tf.SparseFeature("i", "w", tf.float32, 5)},
    {"p": tf.SparseFeature(["i", "j"], "w", tf.float32, [5, 2])},
]
sweep("parse_example", tf.parse_example, [(texts(EXAMPLES), const(s), {}) for s in SPECS], gradients=0)
sweep(
    "parse_single_example",
    tf.parse_single_example,
    [(texts(EXAMPLES[0]), const(s), {}) for s in SPECS],
    gradients=0,
)
sweep(
    "sparse_feature",
    tf.parse_example,
    [(texts(EXAMPLES), const(s), {}) for s in SPARSE],
    gradients=0,
    ops=False,
)
sweep(
    "single_sparse_feature",
    tf.parse_single_example,
    [(texts(EXAMPLES[0]), const(s), {}) for s in SPARSE],
    gradients=0,
    ops=False,
)

SEVEN = tf.make_tensor_proto(7).SerializeToString()
SEQUENCES = [sequence({"c": [1]}, x=[[1, 2], [3, 4]], v=[[b"a"], [b"b", b"c"]]), sequence({}, x=[[5, 6]])]
LISTS = [
    {"context_features": {"c": tf.VarLenFeature(tf.int64)}},
    {"sequence_features": {"x": tf.FixedLenSequenceFeature([2], tf.int64), "v": tf.VarLenFeature(tf.string)}},
    {"sequence_features": {"x": tf.FixedLenSequenceFeature([], tf.int64)}},
    {"sequence_features": {"no": tf.FixedLenSequenceFeature([], tf.int64)}},
    {"sequence_features": {"no": tf.FixedLenSequenceFeature([3], tf.string, True)}},
    {},
]
sweep(
    "parse_sequence_example",
    tf.io.parse_sequence_example,
    [(texts(SEQUENCES), s) for s in LISTS],
    gradients=0,
)
sweep(
    "parse_single_sequence",
    tf.parse_single_sequence_example,
    [(texts(SEQUENCES[0]), s) for s in LISTS],
    gradients=0,
)

sweep(
    "decode_csv",
    tf.decode_csv,
    [
        (texts([[b"1,2"], [b",0x10"]]), const([[7], [0.0]])),
        (texts([b"a;b;c", b"d;;f;g"]), const([["-"], ["-"]]), {"field_delim": ";", "select_cols": [1, 2]}),
        (texts(b"a,b"), const([[""]]), {"select_cols": [2]}),
        (texts(b"3000000000"), const([[0]])),
    ],
    gradients=0,
)
sweep(
    "decode_raw",
    tf.decode_raw,
    [(texts([b"\0\1\0\1\1\0\1\0"] * 2), dtype) for dtype in (tf.float16, tf.uint16, tf.int64, tf.bool)]
    + [(texts(value), tf.int16) for value in ([b"", b""], b"abc", [b"ab", b"abcd"])],
    gradients=0,
)
sweep(
    "serialize_tensor",
    lambda x: [tf.serialize_tensor(x), tf.parse_tensor(tf.serialize_tensor(x), x.dtype)],
    [[2, 3], []],
    dtypes=["float32", "int64"],
    gradients=0,
)
sweep(
    "parse_tensor",
    tf.parse_tensor,
    [(texts(SEVEN), tf.int32), (texts(SEVEN), tf.float32)],
    gradients=0,
)
sweep("encode_base64", tf.encode_base64, [texts([b"\xfb\xff", b""]), (texts(b"a"), True)], gradients=0)
sweep(
    "decode_base64",
    tf.decode_base64,
    [texts(x) for x in ([b"YQ==", b"YQ", b"-_8", b""], b"+/+/", b"YQYQY")],
    gradients=0,
)
sweep(
    "decode_compressed",
    tf.decode_compressed,
    [
        (texts([zlib.compress(b"abc")]), "ZLIB"),
        (texts(gzip.compress(b"abc")), "GZIP"),
        texts(b"abc"),
        (texts(b"abc"), "ZLIB"),
    ],
    gradients=0,
)
sweep(
    "decode_json_example",
    lambda text: tf.parse_example(tf.decode_json_example(text), {"a": tf.VarLenFeature(tf.int64)}),
    [texts([b'{"features": {"feature": {"a": {"int64List": {"value": [1, 2]}}}}}']), texts([b"{"])],
    gradients=0,
)
