import tensorflow as tf


def test_adjoint_a_conjugates_the_sparse_operand(session):
    a = tf.SparseTensor([[0, 1]], [1j], [1, 2])

    assert tf.sparse.matmul(a, [[2 + 0j]], adjoint_a=True).eval().tolist() == [[0], [-2j]]
