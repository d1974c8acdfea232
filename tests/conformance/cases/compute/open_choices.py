"""Results that mathematics leaves open or that look like accidents, and that programs still depend on."""

import numpy as np
import tensorflow as tf
from probe import data, raises, show


def run(fetches, feed=None):
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run(fetches, feed)


def case_extremes_with_nan_give_the_first_operand():
    x = tf.placeholder(tf.float32, [])
    print(
        [
            str(value)
            for value in run([tf.maximum(0.0, x), tf.minimum(1.0, x), tf.maximum(x, 0.0)], {x: np.nan})
        ]
    )


def case_nan_in_a_small_network():
    x = tf.placeholder(tf.float32, [None, 2])
    y = tf.matmul(x, tf.Variable(data(2, 2)))
    results = [tf.maximum(0.0, y), tf.minimum(y, 0.0), tf.minimum(x, y), tf.sign(y)]
    for value in run(results, {x: [[np.nan, 1.0], [1.0, 2.0]]}):
        show("result", value)


def case_signs_of_eigenvectors():
    complex_matrix = data(3, 3) + 1j * data(3, 3, seed=1)
    plain = [np.eye(3), np.diag([1.0, 3, 1, -3]), np.array([[2.0, 1], [1, 2]]), np.ones((1, 1))]
    for matrix in [data(2, 3, 3), data(5, 5), data(15, 15, dtype="float64"), complex_matrix] + plain:
        values, vectors = run(tf.linalg.eigh(matrix))
        show("values", values.real)
        print(np.real(vectors + 1j * vectors).sum(-2).tolist(), np.real(vectors[..., 0, :]).tolist())


def case_signs_of_singular_vectors():
    plain = [np.eye(3), np.diag([1.0, 3, 1, -3]), np.array([[0.0, -1], [1, 0]]), np.zeros((2, 2))]
    drawn = [data(2, 3, 3), data(15, 15, dtype="float64"), data(2, 4, 2), data(2, 4), data(1, 3)]
    for matrix in drawn + plain:
        for full in (False, True):
            s, u, v = run(tf.linalg.svd(matrix, full))
            print(s.tolist(), u.sum(-2).tolist(), v.sum(-2).tolist())


def case_which_gradients_stay_sparse():
    table = tf.Variable(data(3, 2))
    sources = {
        "negative": -table,
        "cast": tf.cast(table, tf.float16),
        "bias_add": tf.nn.bias_add(table, [1.0, 2.0]),
        "quantize": tf.quantization.quantize_and_dequantize(table, 0.0, 1.0),
        "product": table * 2,
    }
    results = {name: tf.gather(source, [0, 0]) for name, source in sources.items()}
    results.update(negative_axis=tf.gather(table, [0], axis=-2), batch_gather=tf.batch_gather(table, [0]))
    for name, result in results.items():
        (grad,) = tf.gradients(result, table)
        show(f"{name} {type(grad).__name__}", run(tf.convert_to_tensor(grad)))


def case_equal_priorities_leave_in_heap_order():
    queue = tf.PriorityQueue(50, [tf.int32], [()])
    with tf.Session() as sess:
        sess.run(queue.enqueue_many([np.random.RandomState(0).randint(3, size=20), tf.range(20)]))
        show("first", sess.run(queue.dequeue_many(7))[1])
        sess.run(queue.enqueue([1, 99]))
        show("rest", sess.run(queue.dequeue_many(14))[1])


def case_sparse_accumulator_merges_unsorted_rows_in_order():
    accumulator = tf.SparseConditionalAccumulator(tf.float32)
    with tf.Session() as sess:
        for seed, rows in enumerate([[4, 0, 2, 2], [2, 4, 4, 1], [0, 2]]):
            sess.run(accumulator.apply_grad(rows, data(len(rows), 2, seed=seed)))
        for part in sess.run(accumulator.take_grad(3)):
            show("part", part)


def case_a_narrow_beam_loses_prefixes_as_it_grows():
    for seed, scale, width in [(1, 5, 3), (0, 1, 2), (2, 1, 8)]:
        logits = data(8, 3, 4, seed=seed) * scale
        paths, scores = run(tf.nn.ctc_beam_search_decoder(logits, [8, 5, 2], width, 2, merge_repeated=False))
        print([path.values.tolist() for path in paths], scores.tolist())


def case_native_depthwise_convolution_ignores_dilations():
    x, kernel = tf.constant(data(1, 4, 4, 2)), tf.constant(data(2, 2, 2, 1))
    y = tf.nn.depthwise_conv2d_native(x, kernel, [1] * 4, "VALID", dilations=[1, 2, 2, 1])
    print(y.shape)
    for value in run([y] + tf.gradients(y, [x, kernel])):
        show("result", value)


def case_a_symmetric_range_is_rounded_in_float32():
    levels = tf.bitcast(np.array([0, 127], np.uint8), tf.quint8)
    for end in (0.1, 1.0, 3.0, 5.0):
        show("floats", run(tf.dequantize(levels, -end, end, "MIN_FIRST")))


def case_text_of_odd_values():
    odd = np.array([np.nan, -np.nan, np.inf, -np.inf, 1.5], np.float32)
    for style in ({}, {"width": 6, "fill": "0"}, {"width": 6, "fill": "-"}, {"fill": "+"}):
        show("as_string", run(tf.as_string(odd, **style)))
    for unit in ("BYTE", "UTF8_CHAR"):
        show("substr", run(tf.strings.substr(["abc"], 1, -1, unit=unit)))
    show("join", run(tf.strings.unsorted_segment_join(["", "a", "", "b"], [0, 0, 0, 0], 2, ",")))
    print(run(tf.serialize_tensor([["a", ""]])))


def case_unknown_sizes_equal_only_themselves():
    shape, other = (tf.placeholder(tf.float32, [None, 3]).shape for _ in range(2))
    print(shape[:1] == shape[:1], shape[:1] != shape[:1], shape[:1] == other[:1], shape[1:] == other[1:])
    print(shape == tf.TensorShape(shape), shape == list(shape), shape.dims == shape.dims, shape[0] in shape)
    print(shape[:1].concatenate([3]) == shape, shape.with_rank(2) == shape, shape == [None, 3])


def case_gradient_of_a_split_tensor_array_that_grew():
    x = tf.constant([1.0, 2.0])
    array = tf.TensorArray(tf.float32, 2, dynamic_size=True).split(x, [1, 1]).write(2, [5.0])
    show("gradient", run(tf.gradients(tf.square(array.concat()), x)[0]))


def case_ctc_gradient_ignores_what_pads_the_logits():
    labels = tf.SparseTensor([[0, 0]], [1], [1, 1])
    for padding in (np.nan, -np.inf):
        logits = tf.constant(np.concatenate([data(2, 1, 3), np.full([1, 1, 3], padding, "float32")]))
        show("gradient", run(tf.gradients(tf.nn.ctc_loss(labels, logits, [2]), logits)[0]))


def case_a_size_does_not_wrap_to_int32():
    raises("convert", lambda: tf.convert_to_tensor(tf.TensorShape([2**31 + 5]), tf.int32))


def case_operators_heed_their_hints_and_checks():
    matrix = tf.constant([[2.0, 9.0], [1.0, 2.0]])
    operator = tf.linalg.LinearOperatorFullMatrix(matrix, is_self_adjoint=True, is_positive_definite=True)
    for result in (operator.determinant(), operator.log_abs_determinant(), operator.solve(data(2, 1))):
        print([value.tolist() for value in run([result] + tf.gradients(result, matrix))])
    x = tf.placeholder(tf.float32)
    for kind in (tf.linalg.LinearOperatorIdentity, tf.linalg.LinearOperatorZeros):
        product = kind(2, assert_proper_shapes=True).matmul(x)
        for rows in (1, 2):
            raises(f"{rows} rows", lambda y=product, n=rows: run(y, {x: data(n, 2)}), "not compatible")


def case_a_uniform_distribution_of_no_width():
    point = tf.distributions.Uniform(1.0, 1.0)
    print([value.tolist() for value in run([point.prob([0.0, 1.0]), point.cdf([0.0, 1.0, 2.0])])])
