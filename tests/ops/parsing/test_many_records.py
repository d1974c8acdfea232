"""Many records are parsed by shortcuts, which must give what each record gives alone."""

import numpy as np
import pytest
import tensorflow as tf

from evergraph.ops.parsing.columns import _FIELDS, _SEPARATORS

KINDS = pytest.mark.parametrize(
    ("dtype", "one"),
    [(tf.int64, -5), (tf.float32, 0.5), (tf.string, b"\0a\0")],
    ids=["int", "float", "bytes"],
)


def record(dtype, values):
    """None is a missing feature, and "no kind" one that has no list."""
    feature = {} if values in (None, "no kind") else {_FIELDS[dtype]: {"value": values}}
    features = {"other": {"int64_list": {"value": [1]}}} | ({} if values is None else {"x": feature})
    return tf.train.Example(features={"feature": features}).SerializeToString(deterministic=True)


@KINDS
@pytest.mark.parametrize("has_separator", [False, True])
def test_lists_of_any_length(session, dtype, one, has_separator):
    rows = [[one] * 30, None, [], "no kind", [one, _SEPARATORS[dtype] if has_separator else one]] * 3
    parsed = tf.parse_example([record(dtype, row) for row in rows], {"x": tf.VarLenFeature(dtype)})["x"]

    indices, values, shape = session.run(parsed)

    lists = [row if isinstance(row, list) else [] for row in rows]
    assert indices.tolist() == [[i, j] for i, row in enumerate(lists) for j in range(len(row))]
    assert (values.tolist(), shape.tolist()) == ([value for row in lists for value in row], [15, 30])


@KINDS
def test_a_default_fills_a_missing_feature_but_not_an_empty_list(session, dtype, one):
    def parse(*rows):
        spec = {"x": tf.FixedLenFeature([2], dtype, [one * 2, one * 3])}
        return session.run(tf.parse_example([record(dtype, row) for row in rows * 4], spec)["x"]).tolist()

    assert parse(None, [one, one], "no kind") == [[one * 2, one * 3], [one, one], [one * 2, one * 3]] * 4
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"At index 2.*Values size: 0"):
        parse(None, [one, one], [])


@pytest.mark.parametrize("place", [0, 5, 9])
@pytest.mark.parametrize(
    ("odd", "message"),
    [
        (record(tf.float32, []), "Data types don't match"),
        (record(tf.int64, [1])[:-1], "Could not parse example input"),
        (b"\x0a\x0b\x0a\x09\x0a\x01x\x12\x04\x1a\x7f\x0a\x01", "Could not parse example input"),
    ],
)
def test_one_odd_record_is_refused(session, place, odd, message):
    records = [odd if index == place else record(tf.int64, [index]) for index in range(10)]

    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        session.run(tf.parse_example(records, {"x": tf.VarLenFeature(tf.int64)}))


def test_of_joined_records_the_last_counts(session):
    records = [record(tf.int64, [1, 2]) + record(tf.int64, [3])] * 9

    assert (
        session.run(tf.parse_example(records, {"x": tf.FixedLenFeature([], tf.int64)})["x"]).tolist()
        == [3] * 9
    )


@pytest.mark.parametrize("dtype", [tf.int32, tf.int64, tf.float32, tf.float64])
def test_numbers_read_together_are_those_read_beside_an_odd_spelling(session, dtype):
    text = tf.placeholder(tf.string, [None])
    numbers = tf.string_to_number(text, dtype)

    def read(*texts):
        try:
            return numbers.eval({text: texts})[0]
        except tf.errors.InvalidArgumentError:
            return "refused"

    spellings = ["-0", " 7 ", "+7", "- 7", "1e3", "1e99", ".5", "5.", ".", "", "1 2", "1_0", "0" * 40, "--1"]
    for spelling in [*spellings, str(2**31), str(-(2**31)), str(2**63), "1e-46"]:
        np.testing.assert_equal(read(spelling, "1"), read(spelling, "\t1"), spelling)


def field(number, *parts):
    return bytes([number * 8 + 2, sum(map(len, parts))]) + b"".join(parts)


@pytest.mark.parametrize("has_keyless", [False, True])
def test_an_entry_may_leave_out_its_empty_key_or_value(session, has_keyless):
    one, two = (field(3, field(1, bytes([n]))) for n in (1, 2))

    def entries(wrapped):
        keyless = [field(1, field(2, wrapped(two)))] * has_keyless
        return field(1, field(1, b"a")), field(1, field(1, b"b"), field(2, wrapped(one))), *keyless

    serialized = field(1, *entries(bytes)) + field(2, *entries(lambda feature: field(1, feature)))
    context, lists = tf.parse_single_sequence_example(
        serialized,
        dict.fromkeys("ab", tf.FixedLenFeature([], tf.int64, 7)),
        dict.fromkeys("ab", tf.FixedLenSequenceFeature([], tf.int64)),
    )

    assert session.run(context) == {"a": 7, "b": 1}
    assert {key: value.tolist() for key, value in session.run(lists).items()} == {"a": [], "b": [1]}
