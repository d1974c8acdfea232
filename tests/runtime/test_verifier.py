"""The verifier notices each kind of harm that a pass could do."""

import pytest
import tensorflow as tf

from evergraph.ops.core import Memory
from evergraph.runtime import rewrites
from evergraph.runtime.verifier import VerificationError


def only(program, op_type):
    (node,) = (node for node in program.nodes() if node.type == op_type)
    return node


def drop_the_update(program):
    only(program, "Sin").controls = []


def drop_the_order(program):
    program.targets.append(only(program, "AssignAdd"))
    drop_the_update(program)


def drop_the_draw(program):
    program.fetches[0] = only(program, "Sin").outputs[0]


def make_a_cycle(program):
    only(program, "AssignAdd").controls = [only(program, "Sin")]


def change_the_dtype(program):
    program.fetches[0] = only(program, "AssignAdd").outputs[0]


def change_the_shape(program):
    program.fetches[0] = only(program, "RandomUniform").outputs[0]


def claim_a_shape(program):
    only(program, "Sin").outputs[0].dims = (4,)


def claim_new_memory(program):
    only(program, "Transpose").memory = Memory.NEW


HARMS = {
    drop_the_update: "no longer runs",
    drop_the_order: "no longer waits",
    drop_the_draw: "no longer draws",
    make_a_cycle: "cycle",
    change_the_dtype: "int32",
    change_the_shape: "gets the shape",
    claim_a_shape: "gives the shape",
    claim_new_memory: "gives a view",
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_harmful_pass_is_named(session, monkeypatch, harm):
    count, x = tf.Variable(0), tf.placeholder(tf.float32, [2])
    session.run(count.initializer)
    update = count.assign_add(1)
    with tf.control_dependencies([update]):
        y = tf.sin(x)
    result = y + tf.transpose(tf.random_uniform([1, 1]))[0]
    monkeypatch.setenv("EVERGRAPH_VERIFY", "1")
    monkeypatch.setattr(rewrites, "PASSES", {"harm": (harm, set())})
    with pytest.raises(VerificationError, match=HARMS[harm]):
        session.run(result, {x: [1, 2]})
