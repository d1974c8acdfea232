"""Math on sparse inputs, variables and shape vectors, which the sweep's fed dense tensors do not reach."""

import numpy as np
import tensorflow as tf
from probe import data, raises, show


def run(fetches, feed=None):
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run(fetches, feed)


def case_indexed_slices_stay_sparse_through_scaling_and_clipping():
    slices = tf.IndexedSlices(tf.constant(data(2, 2)), tf.constant([2, 0]), tf.constant([3, 2]))
    (clipped, missing), norm = tf.clip_by_global_norm([slices, None], 0.5)
    print(missing)
    show("norm", run(norm))
    for result in (
        clipped,
        tf.scalar_mul(2, slices),
        tf.clip_by_norm(slices, 0.5),
        tf.cast(slices, tf.float64),
    ):
        show(type(result).__name__, run(result.values))
    show("add_n", run(tf.add_n([slices, slices, tf.ones([3, 2])])))


def case_sparse_tensors_map_their_stored_values():
    x = tf.SparseTensor([[0, 1], [1, 0]], [-4.0, 9.0], [2, 2])
    for function in (tf.abs, tf.negative, tf.sign, tf.square, tf.tanh, tf.to_int32):
        show("values", run(function(x).values))
    show("dense times sparse", run((tf.constant([2.0, 3.0]) * x).values))


def case_an_infinite_global_norm_makes_every_result_nan():
    clipped, norm = tf.clip_by_global_norm([tf.constant([np.inf]), tf.constant([1.0])], 1.0)
    for value in run(clipped + [norm]):
        show("result", value)
    raises("a generator", lambda: tf.global_norm(t for t in clipped))


def case_arithmetic_on_shapes_follows_the_same_rules():
    x = tf.placeholder(tf.float32, [None, None])
    shape = tf.shape(x)
    results = [-shape // 2, -shape % 4, shape / 2, tf.maximum(shape, 4), tf.to_int64(shape), ~(shape > 3)]
    results += [tf.reduce_prod(shape), tf.reduce_max(shape[:0]), tf.reduce_all(shape > 0), tf.range(shape[0])]
    for value in run(results, {x: data(3, 5)}):
        show("result", value)
    raises("by zero", lambda: run(1 // (shape - 3), {x: data(3, 5)}))


def case_operators_on_variables_add_the_same_ops():
    for use_resource in (False, True):
        with tf.Graph().as_default() as graph:
            v = tf.Variable([1.0, 2.0], use_resource=use_resource)
            before = len(graph.get_operations())
            results = [v + v, 2 * v, v > 1, -v, tf.reduce_mean(v), tf.cast(v, tf.int32), tf.abs(v)]
            print([op.name for op in graph.get_operations()[before:]])
            for value in run(results):
                show("result", value)


def case_a_masked_root_of_zero_has_a_finite_gradient():
    points = tf.constant(data(3, 2))
    distances = tf.sqrt(tf.reduce_sum(tf.square(points[:, None] - points), -1))
    show("gradient", run(tf.gradients(distances * (1 - tf.eye(3)), points)[0]))


def case_linear_operators_check_their_hints_and_values():
    singular = tf.linalg.LinearOperatorFullMatrix([[1.0, 2.0], [2.0, 4.0]])
    negative = tf.linalg.LinearOperatorDiag([1.0, -2.0])
    run([singular.assert_self_adjoint(), negative.assert_non_singular()])
    print(negative.is_self_adjoint, negative.is_square, singular.is_non_singular, negative.shape.as_list())
    raises("singular", lambda: run(singular.assert_non_singular()))
    raises("not positive", lambda: run(negative.assert_positive_definite()))
    raises("no hints", singular.cholesky)
    raises("contradiction", lambda: tf.linalg.LinearOperatorDiag([1.0], is_self_adjoint=False))
    raises("dtype", lambda: negative.matmul(np.eye(2)))
    raises("size", lambda: negative.matmul(tf.eye(3)))
    raises("not square", tf.linalg.LinearOperatorFullMatrix(data(2, 3)).determinant)
