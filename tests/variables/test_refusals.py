"""Errors about sharing point at the user's lines."""

import sys

import pytest
import tensorflow as tf


def here():
    return f"{__file__}:{sys._getframe(1).f_lineno}"


def refusal(*args, **kwargs):
    with pytest.raises(ValueError) as caught:
        tf.get_variable(*args, **kwargs)
    return str(caught.value)


def test_a_duplicate_names_the_lines_that_made_and_shared_the_variable():
    with tf.variable_scope("encoder"):
        made, _ = here(), tf.get_variable("kernel", [128, 64])
    with tf.variable_scope("encoder", reuse=True):
        shared, _ = here(), tf.get_variable("kernel")

    with tf.variable_scope("encoder"):
        message = refusal("kernel", [128, 64])

    assert message.startswith("Variable encoder/kernel already exists, disallowed.")
    assert f"Originally defined at: {made}, with shape (128, 64), and shared at {shared}." in message
    assert 'tf.variable_scope("encoder", reuse=tf.AUTO_REUSE)' in message
    assert "reset_default_graph" not in message


def test_running_one_line_twice_suggests_a_fresh_graph():
    with pytest.raises(ValueError, match="reset_default_graph"):
        for _ in range(2):
            tf.get_variable("w", [])


def test_a_missing_variable_names_the_leaked_reuse():
    leak, _ = here(), tf.get_variable_scope().reuse_variables()

    with tf.variable_scope("optimizer"):
        message = refusal("slot", [])

    assert f"reuse_variables() on the root scope at {leak}" in message
    assert "tf.variable_scope(tf.get_variable_scope())" in message


def test_a_missing_variable_names_a_plain_one_of_that_name():
    made, _ = here(), tf.Variable(1.0, name="w")

    with tf.variable_scope("", reuse=True):
        assert f"made at {made}, but by tf.Variable" in refusal("w")


@pytest.mark.parametrize(
    ("wanted", "words"),
    [
        ({"shape": [3], "dtype": tf.int32}, "specified shape (3,) and found shape (2,)"),
        ({}, "specified dtype float32 and found dtype int32_ref"),
    ],
)
def test_a_mismatch_gives_both_sides_and_the_first_line(wanted, words):
    made, _ = here(), tf.get_variable("w", [2], tf.int32)

    with tf.variable_scope("", reuse=True):
        message = refusal("w", **wanted)

    assert words in message
    assert f"Originally defined at: {made}" in message


@pytest.mark.parametrize("cell", ["<ipython-input-{}-5f2a>", "/tmp/ipykernel_77/{}.py"])
def test_a_notebook_cell_that_runs_again_under_another_name_suggests_a_fresh_graph(cell):
    with pytest.raises(ValueError, match=r"notebook cell has run twice.*reset_default_graph"):
        for count in range(2):
            exec(compile("tf.get_variable('w', [])", cell.format(count), "exec"))


def test_the_lines_are_those_that_asked_and_not_a_getters():
    with tf.variable_scope("net", custom_getter=lambda getter, **options: getter(**options)):
        made, _ = here(), tf.get_variable("w", [])
        message = refusal("w", [])

    assert f"Originally defined at: {made}" in message
    assert "reset_default_graph" not in message


def test_a_missing_variable_names_near_ones():
    tf.get_variable("encoder/kernel", [])

    with tf.variable_scope("encoder_1", reuse=True):
        assert "similar names: encoder/kernel." in refusal("kernel")
