import tensorflow as tf

from evergraph.runtime.program import prune


def test_ops_under_many_control_dependencies_share_one_gate_and_still_wait(session):
    counters = [tf.Variable(0) for _ in range(20)]
    with tf.control_dependencies([counter.assign_add(1) for counter in counters]):
        reads = [tf.identity(counter) for counter in counters]
    session.run(tf.global_variables_initializer())
    assert session.run(reads[:2]) == [1, 1]
    assert session.run(reads) == [2] * 20
    assert sum(len(node.controls) for node in prune(reads, [], []).nodes()) == 20 + 20
