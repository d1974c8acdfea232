"""A call that repeats an earlier one takes a shorter way, which must check and convert as the first did."""

import collections
import contextvars
import time

import numpy as np
import pytest
import tensorflow as tf

Pair = collections.namedtuple("Pair", "first second")


def test_the_same_fetches_come_back_in_each_structure(session):
    a, b = tf.constant(1), tf.constant(2)
    structures = [
        lambda a, b: [a, b],
        lambda a, b: (a, b),
        lambda a, b: Pair(a, b),
        lambda a, b: [a, (b,)],
        lambda a, b: {"a": a, "b": b},
        lambda a, b: a,
        lambda a, b: [a],
        lambda a, b: (a, a),
        lambda a, b: [],
    ]
    for structure in structures * 2:
        result, expected = session.run(structure(a, b)), structure(np.int32(1), np.int32(2))
        assert result == expected and type(result) is type(expected)


def test_feeds_are_checked_and_cast_at_every_run(session):
    x = tf.placeholder(tf.float32, [None, 2])
    y = x + 1
    for dtype in "float32", "float32", "float64", "int8", "bool", ">f4", "object":
        result = session.run(y, {x: np.ones([3, 2], dtype)})
        np.testing.assert_array_equal(result, np.full([3, 2], 2, "float32"), strict=True)
    with pytest.raises(ValueError, match="Cannot feed value of shape"):
        session.run(y, {x: np.ones([3, 3], "float32")})
    with pytest.raises(TypeError, match=r"cannot be a tf\.Tensor"):
        session.run(y, {x: y})
    x.set_shape([4, 2])
    with pytest.raises(ValueError, match="Cannot feed value of shape"):
        session.run(y, {x: np.ones([3, 2], "float32")})


def test_the_later_of_two_keys_for_one_tensor_holds(session):
    x, y = tf.placeholder(tf.int32, name="x"), tf.placeholder(tf.int32)
    fetches = [x - y, x, tf.no_op()]
    for _ in range(2):
        assert session.run(fetches, {x: 1, y: 2, "x:0": 7}) == [5, 7, None]


def test_a_field_of_a_record_array_can_be_fed(session):
    x = tf.placeholder(tf.float32)
    records = np.array([(1, 2.0), (3, 4.0)], [("tag", "u1"), ("value", "f4")])
    assert session.run(x + 1, {x: records["value"]}).tolist() == [3, 5]


def test_a_closed_session_refuses_a_run_that_it_has_made(session):
    session.run(one := tf.constant(1))
    session.close()
    with pytest.raises(RuntimeError, match="closed Session"):
        session.run(one)


def test_the_timeout_of_one_run_does_not_reach_the_next(session):
    count = tf.while_loop(lambda i: i < 3, lambda i: i + 1, [0])
    session.run(count)
    session.run(tf.no_op(), options=tf.RunOptions(timeout_in_ms=1))
    time.sleep(0.01)
    assert session.run(count) == 3


def test_a_small_plan_ignores_overflow_and_leaves_numpy_as_it_was(session):
    x = tf.placeholder(tf.int32, [])
    with np.errstate(all="raise"):
        assert session.run(x * 2, {x: 2**30}) == -(2**31)
        assert np.geterr()["over"] == "raise"


def test_a_callback_sees_the_context_of_the_caller(session):
    setting = contextvars.ContextVar("setting")
    setting.set(7)
    assert session.run(tf.py_func(setting.get, [], tf.int64, stateful=False)) == 7
