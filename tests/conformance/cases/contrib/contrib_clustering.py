"""tf.contrib.factorization.KMeans."""

import tensorflow as tf
from probe import data, raises, show
from tensorflow.contrib.factorization import KMeans


def cluster(shards=1, **options):
    points = tf.placeholder(tf.float32, [None, 2])
    inputs = points if shards == 1 else tf.split(points, shards)
    distances, nearest, scores, ready, start, step = KMeans(inputs, 3, **options).training_graph()
    feed = {points: data(12, 2)}
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        while not session.run(ready):
            session.run(start, feed)
        for _ in range(2):
            session.run(step, feed)
        session.run(start, feed)
        for variable in tf.global_variables():
            show(variable.name, session.run(variable))
        for label, tensors in [("distances", distances), ("nearest", nearest), ("scores", scores)]:
            show(label, session.run(tensors, feed))


def case_whole_batches():
    cluster(random_seed=4)


def case_mini_batches_by_cosine():
    cluster(distance_metric="cosine", use_mini_batch=True)


def case_given_centers_and_two_shards():
    cluster(2, initial_clusters=data(3, 2, seed=1), distance_metric="cosine")


def case_centers_come_one_at_a_time():
    cluster(initial_clusters=lambda inputs, count: inputs[0][count : count + 1])


def case_unknown_choices():
    raises("metric", lambda: KMeans(data(4, 2), 2, distance_metric="city"), "Unsupported distance metric")
    raises("start", lambda: KMeans(data(4, 2), 2, "best"), "Unsupported initialization algorithm")
