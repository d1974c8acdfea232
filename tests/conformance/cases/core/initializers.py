"""Initializers, and random values that an op seed pins down."""

import numpy as np
import tensorflow as tf
from probe import raises, show


def initial(fetches):
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run(fetches)


def drawn(initializer, shape, dtype=tf.float32, **options):
    with tf.variable_scope(None, "draw"):
        variable = tf.get_variable("w", shape, dtype, initializer, **options)
    return initial(tf.convert_to_tensor(variable))


def case_zeros_and_ones_in_every_dtype():
    for dtype in (tf.float16, tf.float64, tf.int32, tf.uint8, tf.bool):
        show("zeros", drawn(tf.zeros_initializer(), [2], dtype))
        show("ones", drawn(tf.ones_initializer(), [], dtype))
    show("class instead of instance", drawn(tf.ones_initializer, [2]))
    show("the variable's dtype wins", drawn(tf.ones_initializer(tf.int64), [2]))
    print(tf.ones_initializer(tf.int64)([2]).dtype.name, tf.initializers.zeros()([2], tf.int8).dtype.name)


def case_constant_initializer_reshapes_and_repeats_its_last_value():
    show("default", drawn(tf.constant_initializer(), [2]))
    show("scalar", drawn(tf.constant_initializer(7), [2, 2]))
    show("reshaped", drawn(tf.constant_initializer([1, 2, 3, 4]), [2, 2]))
    show("short", drawn(tf.constant_initializer([1, 2, 3]), [2, 3]))
    show("array", drawn(tf.constant_initializer(np.eye(2)), [4]))
    raises("long", lambda: drawn(tf.constant_initializer([1, 2, 3]), [2]))
    raises("verified", lambda: drawn(tf.constant_initializer([1, 2], verify_shape=True), [1, 2]))
    raises("tensor", lambda: tf.constant_initializer(tf.ones([2])))
    raises("float for int", lambda: drawn(tf.constant_initializer(0.5), [2], tf.int32))


def case_uniform_initializer_with_a_seed():
    show("default", drawn(tf.random_uniform_initializer(seed=1), [6]))
    show("range", drawn(tf.random_uniform_initializer(-0.5, 2.0, seed=1), [2, 3]))
    show("float64", drawn(tf.random_uniform_initializer(seed=1), [3], tf.float64))
    show("float16", drawn(tf.random_uniform_initializer(seed=1), [3], tf.float16))
    show("int32", drawn(tf.random_uniform_initializer(-5, 50, seed=1), [5], tf.int32))
    show("int64", drawn(tf.random_uniform_initializer(0, 1000, seed=1), [5], tf.int64))
    raises("int without a maximum", lambda: drawn(tf.random_uniform_initializer(seed=1), [2], tf.int32))


def case_truncated_normal_initializer_with_a_seed():
    show("default", drawn(tf.truncated_normal_initializer(seed=3), [9]))
    show("narrow", drawn(tf.truncated_normal_initializer(1.0, 0.1, seed=3), [3]))
    show("float64", drawn(tf.truncated_normal_initializer(seed=3), [5], tf.float64))
    large = drawn(tf.truncated_normal_initializer(seed=3), [100, 70])
    show("large", large)
    print(bool(np.abs(large).max() < 2))


def case_glorot_initializers_with_a_seed():
    for shape in ([], [3], [2, 3], [2, 1, 2, 2]):
        show("uniform", drawn(tf.glorot_uniform_initializer(seed=4), shape))
        show("normal", drawn(tf.glorot_normal_initializer(seed=4), shape))


def case_he_lecun_and_unit_scaling_with_a_seed():
    for name in ("he_normal", "he_uniform", "lecun_normal", "lecun_uniform"):
        show(name, drawn(getattr(tf.initializers, name)(seed=6), [3, 2]))
    show("unit scaling", drawn(tf.uniform_unit_scaling_initializer(1.5, seed=6), [3, 2]))
    show("unit scaling vector", drawn(tf.uniform_unit_scaling_initializer(seed=6), [3]))


def case_orthogonal_and_identity_initializers():
    for shape in ([3, 3], [4, 2], [2, 4], [2, 2, 2]):
        show("orthogonal", drawn(tf.orthogonal_initializer(2.0, seed=7), shape))
    raises("orthogonal vector", lambda: drawn(tf.orthogonal_initializer(seed=7), [3]))
    show("identity", drawn(tf.initializers.identity(3.0), [2, 3]))
    raises("identity cube", lambda: drawn(tf.initializers.identity(), [2, 2, 2]))


def case_function_as_initializer_gets_shape_dtype_and_partition():
    def offsets(shape, dtype=None, partition_info=None):
        where = partition_info and (list(partition_info.full_shape), list(partition_info.var_offset))
        print(shape, dtype.name, where)
        return tf.fill(shape, tf.cast(partition_info.var_offset[0] if partition_info else -1, dtype))

    show("whole", drawn(offsets, [2], tf.float64))
    show("split", drawn(offsets, [5, 1], partitioner=tf.fixed_size_partitioner(2)))
    show("array result", drawn(lambda shape, dtype, partition_info: np.ones(shape), [2]))
    raises("without partition_info", lambda: drawn(lambda shape, dtype: tf.ones(shape), [2]))


def case_seeded_initializer_repeats_itself_for_each_variable_and_part():
    initializer = tf.glorot_uniform_initializer(seed=8)
    show("first", drawn(initializer, [4, 1]))
    show("second", drawn(initializer, [4, 1]))
    show("parts", drawn(initializer, [4, 1], partitioner=tf.fixed_size_partitioner(2)))
    show("resource", drawn(initializer, [4, 1], use_resource=True))


def case_initializer_configs_round_trip():
    for initializer in (tf.zeros_initializer(), tf.constant_initializer(2), tf.random_uniform_initializer(seed=1),
                        tf.truncated_normal_initializer(stddev=0.5, seed=1), tf.glorot_normal_initializer(seed=1),
                        tf.variance_scaling_initializer(seed=1), tf.orthogonal_initializer(seed=1)):
        config = initializer.get_config()
        copy = type(initializer).from_config(config)
        print(sorted(config.items()), np.array_equal(drawn(initializer, [2, 2]), drawn(copy, [2, 2])))


def case_seeded_op_advances_each_run_and_restarts_in_a_new_session():
    draws = {"uniform": tf.random_uniform([3], seed=9), "normal": tf.random_normal([3], seed=9),
             "truncated": tf.truncated_normal([3], seed=9)}
    for runs in (3, 1):
        with tf.Session() as sess:
            for name, draw in draws.items():
                show(name, [sess.run(draw) for _ in range(runs)])


def case_seeded_stream_position_depends_on_the_sizes_drawn():
    size = tf.placeholder(tf.int32, [])
    draw = tf.random_uniform([size], seed=10)
    for sizes in ((1, 2), (5, 2), (0, 2)):
        with tf.Session() as sess:
            show(str(sizes), [sess.run(draw, {size: n}) for n in sizes][-1])


def case_seeded_op_keeps_one_stream_across_different_fetches():
    draw = tf.random_uniform([2], seed=11)
    doubled = draw * 2
    with tf.Session() as sess:
        show("alone", sess.run(draw))
        show("one draw per run", sess.run([draw, doubled]))
        show("through another op", sess.run(doubled))
        sess.run(doubled, {draw: [0, 0]})
        show("alone again", sess.run(draw))


def case_graph_seed_and_op_seed_combine():
    for graph_seed, op_seed in ((None, 5), (1, 5), (2, 5), (1, 6), (0, 0), (None, 0), (-1, -7), (2 ** 31 + 3, 2 ** 40)):
        with tf.Graph().as_default():
            tf.set_random_seed(graph_seed)
            print(graph_seed, op_seed, tf.random.get_seed(op_seed))
            show("values", drawn(tf.random_uniform_initializer(seed=op_seed), [3]))
    print(tf.random.get_seed(None))
