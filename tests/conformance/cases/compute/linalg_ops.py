"""Matrix products, decompositions and complex numbers."""

import numpy as np
import tensorflow as tf
from probe import data, raises, show


def feed_for(inputs):
    """Placeholders with an open first dimension, and their values. Lists become 32-bit."""
    feed = {}
    for value in inputs:
        array = np.asarray(value)
        if not isinstance(value, (np.ndarray, np.generic)):
            array = array.astype({"f": "float32", "i": "int32", "b": "bool"}.get(array.dtype.kind, object))
        dtype = tf.string if array.dtype == object else tf.as_dtype(array.dtype)
        feed[tf.placeholder(dtype, (None,) + array.shape[1:] if array.ndim else ())] = array
    return feed


def static(tensor):
    return "unknown" if tensor.shape.ndims is None else tensor.shape.as_list()


def check(label, function, *inputs, grad=False):
    """Print the static shape and value of each result, and with grad the gradient of a weighted sum."""
    feed = feed_for(inputs)
    results = function(*feed)
    results = list(results) if isinstance(results, (list, tuple)) else [results]
    with tf.Session() as sess:
        values = sess.run(results, feed)
        for result, value in zip(results, values):
            show("{} static {}".format(label, static(result)), value)
        if not grad:
            return
        weights = ((np.arange(values[0].size) % 7 + 1) / 4).reshape(values[0].shape).astype(values[0].dtype)
        sources = [x for x in feed if x.dtype.is_floating]
        for i, gradient in enumerate(tf.gradients(results[0] * weights, sources)):
            if gradient is None:
                print("  gradient", i, None)
            else:
                show("  gradient {}".format(i), sess.run(tf.convert_to_tensor(gradient), feed))


def check_grad(label, function, *inputs):
    check(label, function, *inputs, grad=True)


def positive_definite(batch, size):
    root = data(batch, size, size) * 0.4
    return (root @ root.transpose(0, 2, 1) + 2 * np.eye(size)).astype("float32")


def parts(z):
    return tf.stack([tf.real(z), tf.imag(z)])


def case_matmul_with_transposes():
    a, b = data(2, 3), data(3, 2, seed=1)
    check_grad("plain", tf.matmul, a, b)
    check_grad("transpose_a", lambda x: tf.matmul(x, x, transpose_a=True), a)
    check_grad("both", lambda x, y: tf.matmul(x, y, True, True), a, b)
    check("operator on int32", lambda x: x @ x, [[1, 2], [3, 4]])
    check_grad("empty inner axis", lambda x: tf.matmul(x, x, transpose_a=True), np.zeros((0, 2), np.float32))
    raises("vector", lambda: check("matmul", tf.matmul, a, data(3)))
    raises("inner sizes differ", lambda: check("matmul", tf.matmul, a, a))


def case_diagonals_bands_and_trace():
    x = data(2, 3, 3)
    check_grad("diag", tf.diag, [1.0, 2.0])
    check_grad("diag_part", tf.diag_part, x[0])
    check_grad("matrix_diag", tf.matrix_diag, data(2, 2))
    check_grad("matrix_diag_part", tf.matrix_diag_part, x)
    check_grad("matrix_set_diag", tf.matrix_set_diag, x, np.ones((2, 3), np.float32))
    check_grad("lower triangle", lambda x: tf.matrix_band_part(x, -1, 0), x)
    check_grad("trace uses the last two axes", tf.trace, x)


def case_norms_of_vectors_and_matrices():
    x = [[3.0, -4.0], [1.0, 2.0]]
    check_grad("default flattens", tf.norm, x)
    check_grad("ord 1 flattens too", lambda x: tf.norm(x, 1), x)
    check_grad("rows", lambda x: tf.norm(x, axis=-1, keepdims=True), x)
    check_grad("infinity", lambda x: tf.norm(x, np.inf, axis=1), x)
    check("matrix norms", lambda x: [tf.norm(x, o, axis=(0, 1)) for o in ("fro", 1, np.inf)], x)
    check_grad("cross", tf.cross, data(2, 3), data(2, 3, seed=1))


def case_cholesky_reads_the_lower_triangle_and_has_a_symmetric_gradient():
    x = positive_definite(2, 3)
    check_grad("cholesky", tf.cholesky, x)
    check("upper triangle ignored", tf.cholesky, [[4.0, 99.0], [2.0, 5.0]])
    check_grad("cholesky_solve", lambda x, b: tf.cholesky_solve(tf.cholesky(x), b), x, data(2, 3, 1))
    raises("not positive definite", lambda: check("cholesky", tf.cholesky, [[1.0, 2.0], [2.0, 1.0]]))


def case_linear_solvers():
    a, b = positive_definite(1, 3)[0] + data(3, 3, seed=2) * 0.2, data(3, 2, seed=1)
    check_grad("solve", tf.matrix_solve, a, b)
    check("adjoint", lambda a, b: tf.matrix_solve(a, b, adjoint=True), a, b)
    check_grad("lower", tf.matrix_triangular_solve, a, b)
    check_grad("upper adjoint", lambda a, b: tf.matrix_triangular_solve(a, b, lower=False, adjoint=True), a, b)
    check("ridge", lambda a, b: tf.matrix_solve_ls(a, b, l2_regularizer=0.5), data(5, 2), data(5, 1, seed=1))


def case_eigh_ascends_and_qr_rebuilds_its_input():
    x = [[4.0, 1.0, 0.5], [1.0, 2.0, 0.25], [0.5, 0.25, -1.0]]
    check_grad("eigenvalues", lambda x: tf.self_adjoint_eig(x)[0], x)
    check("eigenvectors up to sign", lambda x: tf.abs(tf.linalg.eigh(x)[1]), x)
    check("eigvalsh", tf.self_adjoint_eigvals, x)
    check("qr", lambda x: [tf.matmul(*tf.qr(x)), tf.abs(tf.qr(x).r)], data(4, 2))
    check("expm", tf.linalg.expm, np.array([[0.0, 1.0], [-0.5, 0.2]]))


def case_complex_arithmetic_and_real_gradients():
    re, im = [3.0, -1.0], [4.0, 2.0]
    check_grad("abs", lambda a, b: tf.abs(tf.complex(a, b)), re, im)
    check_grad("angle", lambda a, b: tf.angle(tf.complex(a, b)), re, im)
    check_grad("square", lambda a, b: parts(tf.complex(a, b) * tf.complex(a, b)), re, im)
    check_grad("conj and exp", lambda a, b: parts(tf.exp(tf.conj(tf.complex(a, b)) * 0.25)), re, im)
    check("cast drops the imaginary part", lambda a, b: tf.cast(tf.complex(a, b), tf.float32), re, im)
