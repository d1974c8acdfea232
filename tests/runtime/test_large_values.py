import mmap
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
import torch

from evergraph.ops.core.buffers import new_buffer
from evergraph.ops.core.cell import Cell, ResourceCell
from evergraph.runtime.plan import prepare
from evergraph.runtime.rewrites import rewrite

SHAPE = [1100, 1000]


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize(
    "make",
    [
        lambda: tf.fill(SHAPE, 2.0),
        lambda: tf.fill(SHAPE, 2),
        lambda: tf.constant(0.5, shape=SHAPE),
        lambda: tf.constant(True, shape=SHAPE),
    ],
)
def test_a_large_fill_is_not_made_twice(rewritten, make, use_resource):
    variable = tf.Variable(make(), use_resource=use_resource)
    with tf.control_dependencies([variable.initializer]):
        assert "_Repeated" in rewritten([tf.cast(variable.read_value(), tf.float32)])


@pytest.mark.parametrize("use_resource", [False, True])
def test_a_large_new_value_is_given_to_its_variable(rewritten, use_resource):
    variable = tf.Variable(tf.random_uniform(SHAPE, -1, 1, seed=1), use_resource=use_resource)
    with tf.control_dependencies([variable.initializer]):
        rewritten([variable.read_value()])
    rewrite(program := prepare([], [variable.initializer]))
    assert program.targets[0].attrs["is_given_away"]
    assert "is_given_away" not in variable.initializer.attrs


def test_a_value_that_is_used_again_stays_apart_from_its_variables(session):
    value = tf.random_uniform(SHAPE) + 1
    first, second = tf.Variable(value), tf.Variable(value)
    fetched, _ = session.run([value, tf.global_variables_initializer()])
    session.run(first.assign_sub(first))
    assert not session.run(first).any()
    np.testing.assert_array_equal(session.run(second), fetched)
    fetched[:] = 0
    assert session.run(second).all()


def test_variables_that_start_alike_change_apart(session):
    first, second = (tf.get_variable(name, SHAPE, initializer=tf.constant_initializer(3)) for name in "ab")
    session.run(tf.global_variables_initializer())
    session.run(tf.scatter_add(first, [0], tf.ones([1, 1000])))
    assert session.run([first[0, 0], first[1, 0], second[0, 0]]) == [4, 3, 3]


@pytest.mark.parametrize("kind", [Cell, ResourceCell])
def test_a_cell_keeps_a_buffer_that_is_given_away_and_can_change_it(kind):
    cell = kind("v")
    with torch.inference_mode():
        value = torch.ones(100)
        cell.assign(value, is_given_away=True)
    address = value.data_ptr()
    del value
    assert cell.writable().add_(1).data_ptr() == address
    assert cell.read().tolist() == [2] * 100


@pytest.mark.parametrize("part", [lambda x: x[:2], lambda x: x.t(), lambda x: x[...]])
def test_a_cell_copies_a_buffer_that_is_not_whole_or_has_another_holder(part):
    cell, whole = Cell("v"), torch.ones(4, 16)
    cell.assign(part(whole), is_given_away=True)
    cell.writable().zero_()
    assert whole.all()


def test_a_filled_constant_takes_no_room_in_the_graph_or_its_file(session):
    filled = tf.constant(1.5, shape=SHAPE, name="filled")
    graph_def = tf.get_default_graph().as_graph_def()
    assert graph_def.ByteSize() < 200
    (imported,) = tf.import_graph_def(graph_def, return_elements=["filled:0"])
    for value in [*session.run([filled, imported, filled + 0]), tf.get_static_value(filled)]:
        np.testing.assert_array_equal(value, np.full(SHAPE, 1.5, "float32"), strict=True)
        assert value.flags.writeable and value.flags.c_contiguous


def test_large_results_share_no_memory_with_each_other_or_the_next_run(session):
    x = tf.placeholder(tf.float32)
    fed, doubled = np.ones(SHAPE, "float32"), x * 2
    fetches = [doubled, x * 2, tf.reshape(doubled, [-1]), tf.identity(x), x + 1]
    arrays = [fed, *session.run(fetches, {x: fed}), *session.run(fetches, {x: fed})]
    for array in arrays:
        array += 1
    assert [array.max() for array in arrays] == [2, *[3, 3, 3, 2, 3] * 2]


@pytest.mark.skipif(not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="needs huge pages")
def test_a_large_buffer_asks_for_huge_pages():
    buffer = new_buffer([1 << 22], torch.float32, torch.device("cpu"))
    address, inside = buffer.data_ptr() + mmap.PAGESIZE, False
    for first, *rest in map(str.split, Path("/proc/self/smaps").read_text().splitlines()):
        if not first.endswith(":"):
            inside = address in range(*(int(end, 16) for end in first.split("-")))
        elif inside and first == "VmFlags:":
            flags = rest
    assert "hg" in flags
    assert buffer.data_ptr() % 64 == 0
