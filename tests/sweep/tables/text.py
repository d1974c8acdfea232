"""String ops and lookup tables."""

import functools

import numpy as np
import tensorflow as tf

from tests.sweep import const, given, raw, strings, sweep as any_sweep

sweep = functools.partial(any_sweep, gradients=0)


def texts(value):
    return given(np.array(value, object))


def longs(value):
    return given(np.array(value, np.int64))


WORDS = texts([b"", b" Caf\xc3\xa9 \t", b"a,b,,c d", b"twelve bytes", b"eight by"])
BROKEN = b"a\xff\xc3\xa9\xe2\x82b\x01\xf0\x9f\x98\x80\xc3"

sweep("length", tf.strings.length, [WORDS, (WORDS, {"unit": "UTF8_CHAR"})])
sweep("strip", tf.strings.strip, [WORDS, texts(b" a ")])
sweep("lower", tf.strings.lower, [WORDS, (texts(b"\xc3\x89"), "utf-8")])
sweep("upper", tf.strings.upper, [WORDS, (WORDS, "utf-8"), (WORDS, "latin")])
sweep(
    "substr",
    tf.substr,
    [(WORDS, 0, 3), (WORDS, 1, 3), (texts(b"abc"), -2, 5), (texts([b"abc"]), const([0, 3]), const([-1, 1]))]
    + [(texts(b"\xc3\xa9t\xc3\xa9"), start, 2, {"unit": "UTF8_CHAR"}) for start in (0, -1, 3, 4)],
)
sweep(
    "reduce_join",
    tf.reduce_join,
    [
        strings([2, 3]),
        (strings([2, 3, 2]), const([0, -1]), True, "-"),
        (strings([2, 0]), 1),
        (strings([2]), 1),
    ],
)
sweep(
    "unsorted_segment_join",
    tf.strings.unsorted_segment_join,
    [(strings([3, 2]), const([2, 0, 2]), 3, "-"), (strings([2]), const([0, 5]), 2)],
)
sweep(
    "format", lambda x: tf.strings.format("{} and {}", (x, x[0]), summarize=1), [strings([3, 2])], ops=False
)
sweep(
    "string_split", tf.string_split, [WORDS, (WORDS, ", ", False), (WORDS, ""), (WORDS, "^]-"), texts(b"a")]
)
sweep(
    "split",
    tf.strings.split,
    [WORDS, (WORDS, ","), (WORDS, ",", 1), (WORDS, None, 1), (WORDS, ",", 0), texts([[b"a b"], [b"c"]])],
    ops=False,
    shapes=["known"],
)
sweep("bytes_split", tf.strings.bytes_split, [texts(b"ab")], ops=False)
sweep(
    "ngrams",
    tf.strings.ngrams,
    [(strings([4]), 2), (strings([3]), const([1, 3]), "_", ("<", ">")), (strings([1]), 5, " ", "P", 1, True)],
    ops=False,
)
sweep(
    "as_string",
    tf.as_string,
    [
        [2],
        ([2], {"scientific": True}),
        ([2], {"shortest": True}),
        ([], {"width": 9, "precision": 1, "fill": "0"}),
    ],
    dtypes=["float32", "int64", "complex64"],
)
SPELLINGS = [b"0x10", b"\t1\r", b"1_0", b"+1", b"-Infinity", b"", b"1e40", b"1.", b"2147483648", b"1 2"]
sweep("to_number", tf.strings.to_number, [(texts(s), t) for s in SPELLINGS for t in (tf.float32, tf.int32)])
sweep("to_hash_bucket", tf.strings.to_hash_bucket, [(WORDS, 2**62)])
sweep("to_hash_bucket_fast", tf.strings.to_hash_bucket_fast, [(WORDS, 2**62), (texts(b"a"), 7)])
sweep("to_hash_bucket_strong", tf.strings.to_hash_bucket_strong, [(WORDS, 2**62, const([5, 2**60]))])
PATTERNS = [",*", r"\w|$", "[[:upper:]](.)", r"\pL+", "^.", "(", "(?=a)"]
sweep(
    "regex_full_match",
    tf.strings.regex_full_match,
    [(WORDS, r".*\pL +\t|e.*"), (WORDS, texts(b".*b.*")), (WORDS, "(")],
)
sweep(
    "regex_replace",
    tf.regex_replace,
    [(WORDS, pattern, r"<\0\\>") for pattern in PATTERNS]
    + [(WORDS, texts(b"(e)(x)?"), texts(rb"\2\1\1"), False), (WORDS, "e", r"\1")],
)
FAULTS = [
    {},
    {"errors": "ignore"},
    {"errors": "strict"},
    {"replacement_char": 63, "replace_control_characters": True},
]
sweep("unicode_decode", tf.strings.unicode_decode, [(texts(BROKEN), "UTF-8", f) for f in FAULTS], ops=False)
sweep("unicode_offsets", tf.strings.unicode_decode_with_offsets, [(texts(BROKEN), "UTF-8")], ops=False)
sweep("unicode_split", tf.strings.unicode_split, [(texts(BROKEN), "UTF-8")], ops=False)
sweep(
    "unicode_transcode",
    tf.strings.unicode_transcode,
    [(texts([BROKEN]), "UTF-8", "UTF-16-BE"), (WORDS, "ISO-8859-1", "UTF-8"), (WORDS, "none", "UTF-8")],
)
sweep(
    "unicode_encode",
    tf.strings.unicode_encode,
    [(const([97, 0x1F600, 0xD800, -1]), "UTF-8", errors) for errors in ("replace", "ignore", "strict")]
    + [(const([[97, 233], [98, 99]]), "UTF-32-BE")],
    ops=False,
)


def static_table(keys, values, default, asked):
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), default)
    return table.lookup(asked), table.size()


sweep(
    "static_table",
    static_table,
    [
        (const(["", "eight by"]), const([1.5, 2.5]), -1.0, WORDS),
        (const(np.array([1, 2], np.int64)), const(["a", "b"]), "?", longs([[2], [3]])),
        (const(["a", "a"]), const([1, 2]), -1, WORDS),
        (const(["a"]), const([1]), -1, texts(b"a")),
    ],
)


def vocabulary(words, asked):
    source = tf.lookup.KeyValueTensorInitializer(words, np.arange(len(words), dtype=np.int64))
    table = tf.lookup.StaticVocabularyTable(source, 100)
    return table.lookup(asked), table.size()


sweep(
    "vocabulary", vocabulary, [(const(["eight by"]), WORDS), (const(np.array([4], np.int64)), longs([4, 5]))]
)


def dense_table(keys, default, empty, deleted):
    table = tf.lookup.experimental.DenseHashTable(keys.dtype, tf.float32, default, empty, deleted, 8)
    values = tf.cumsum(tf.ones([4, *np.shape(default)]))
    with tf.control_dependencies([table.insert(keys, values)]):
        # TensorFlow exports its live buffers, so copy them before erasing.
        buckets = [tf.concat([part, part], 0) for part in table.export()]
    with tf.control_dependencies(buckets), tf.control_dependencies([table.erase(keys[:1])]):
        return buckets, table.lookup(keys), table.size()


sweep(
    "dense_table",
    dense_table,
    [
        (longs([1, 9, 17, -3]), -1.0, 0, -1),
        (texts([b"a", b"b", b"c", b"d"]), const([0.0, 0.0]), "", "-"),
        (longs([[1, 2], [3, 4], [5, 6], [2, 1]]), -1.0, const([0, 0]), const([0, 1])),
        (longs([1, 2, 3, 0]), -1.0, 0, -1),
    ],
    ops=False,
    shapes=["known"],
)


def older_table(kind, fill, **attrs):
    table = raw(kind, key_dtype=tf.int64, value_dtype=tf.float32, **attrs)()
    default = np.zeros(attrs.get("value_shape", []), np.float32)
    keys, version = tf.constant([3], tf.int64), kind[-2:] if kind.endswith("V2") else ""
    with tf.control_dependencies([raw(fill)(table, keys, np.float32([default + 2]))]):
        found = raw("LookupTableFind" + version)(table, keys, default)
        exported = raw("LookupTableExport" + version, Tkeys=tf.int64, Tvalues=tf.float32)(table)
        results = [found, raw("LookupTableSize" + version)(table), *exported]
        return [tf.reshape(result, [-1])[:1] + tf.zeros([2], result.dtype) for result in results]


sweep(
    "older_table",
    older_table,
    [
        ("HashTable", "InitializeTable"),
        ("HashTableV2", "InitializeTableV2"),
        ("MutableHashTable", "LookupTableImport"),
        ("MutableHashTableV2", "LookupTableImportV2"),
        ("MutableHashTableOfTensors", "LookupTableInsert", {"value_shape": [2]}),
        ("MutableHashTableOfTensorsV2", "LookupTableInsertV2", {"value_shape": [2]}),
    ],
    ops=False,
)
