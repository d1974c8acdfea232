"""How far each kind of random op moves along its stream, and the initializers' own ops."""

import numpy as np
import tensorflow as tf
from probe import raises, show


def draw(label, fetches):
    with tf.Session() as sess:
        for _ in range(3):
            for value in tf.nest.flatten(sess.run(fetches)):
                show(label, value)


def case_rejection_samplers_continue_their_streams():
    draw("gamma", tf.random_gamma([2], [0.5, 1.0, 4.0], seed=1))
    draw("poisson", tf.random_poisson([2.0, 40.0], [3], seed=2))


def case_candidate_samplers_continue_their_streams():
    for kind in ("uniform", "log_uniform", "learned_unigram"):
        sampler = getattr(tf.nn, kind + "_candidate_sampler")
        draw(kind, list(sampler([[1], [1], [4]], 1, 4, True, 6, seed=3)))


def case_fixed_unigrams_come_from_a_file():
    def sample(path):
        return list(tf.nn.fixed_unigram_candidate_sampler([[1]], 1, 5, False, 3, path, seed=4))

    for path, text in (("unix.csv", b"a,3\nb,c,1\n6\n"), ("windows.csv", b"a,3\r\nb,1\r\nc,6")):
        with open(path, "wb") as file:
            file.write(text)
        draw(path, sample(path))


def case_stateless_ops_repeat_on_every_run():
    draw("normal", tf.random.stateless_normal([3], [1, 2]))
    raises("float seed", lambda: tf.random.stateless_uniform([3], [1.0, 2.0]))


def case_initializers_add_tensorflows_ops():
    names = "zeros ones constant random_uniform random_normal truncated_normal he_normal identity"
    for name in [*names.split(), "glorot_uniform", "uniform_unit_scaling", "orthogonal"]:
        for shape in ([2, 3], (40, 30)):
            with tf.Graph().as_default() as graph:
                tf.set_random_seed(5)
                value = getattr(tf.initializers, name)()(shape)
                print(name, [op.name for op in graph.get_operations()])
                show("corner", tf.Session().run(value)[:2, :2])


def case_variance_scaling_modes_and_distributions():
    for mode in ("fan_in", "fan_out", "fan_avg"):
        for distribution in ("uniform", "normal", "untruncated_normal"):
            initializer = tf.variance_scaling_initializer(2.0, mode, distribution, seed=6)
            show(mode + " " + distribution, tf.Session().run(initializer([2, 1, 3]))[0])
    for bad in ({"scale": 0}, {"mode": "FAN_IN"}, {"distribution": "x"}, {"dtype": tf.int32}):
        raises(str(sorted(bad)), lambda: tf.variance_scaling_initializer(**bad))


def case_identity_initializer_fills_each_part():
    parts = tf.get_variable(
        "w", [4, 3], initializer=tf.initializers.identity(), partitioner=tf.fixed_size_partitioner(2)
    )
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        print([np.shape(part) for part in sess.run(list(parts))])
