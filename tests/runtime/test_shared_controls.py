import tensorflow as tf

from evergraph.runtime import program


def test_ops_under_many_control_dependencies_share_one_gate_and_still_wait(session):
    counters = [tf.Variable(0) for _ in range(20)]
    with tf.control_dependencies([counter.assign_add(1) for counter in counters]):
        reads = [tf.identity(counter) for counter in counters]
    session.run(tf.global_variables_initializer())
    assert session.run(reads[:2]) == [1, 1]
    assert session.run(reads) == [2] * 20
    assert sum(len(node.controls) for node in program.prune(reads, [], []).nodes()) == 20 + 20


def test_a_loop_and_its_gradient_run_with_a_gate_before_every_op(monkeypatch, session):
    monkeypatch.setattr(program, "_MANY_CONTROLS", 1)
    x = tf.placeholder(tf.float32, [None])
    y = tf.while_loop(lambda i, _: i < 2, lambda i, y: (i + 1, y * tf.reduce_sum(y)), (0, x))[1]
    assert session.run(tf.gradients(y, x)[0], {x: [1, 2]}).tolist() == [108, 108]


def test_a_reversed_loop_reshapes_under_many_control_dependencies(session):
    @tf.custom_gradient
    def checked(value):
        shape = tf.shape(value)

        def gradient(grad):
            with tf.control_dependencies([tf.assert_less(-1.0 - number, grad) for number in range(16)]):
                return tf.reshape(grad, shape)

        return value * 1, gradient

    x = tf.placeholder(tf.float32, [None])
    y = tf.while_loop(lambda i, _: i < 2, lambda i, y: (i + 1, checked(y) * y), (0, x))[1]
    assert session.run(tf.gradients(y, x)[0], {x: [1, 2]}).tolist() == [4, 32]
