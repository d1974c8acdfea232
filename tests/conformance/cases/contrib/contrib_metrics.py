"""The metrics that only contrib has, over two batches."""

import numpy as np
import tensorflow as tf
from probe import data, names, raises, show

ms = tf.contrib.metrics


def report(title, make):
    for is_weighted in (False, True):
        with tf.Graph().as_default(), tf.Session() as sess:
            noise = tf.placeholder(tf.float32, [3, None])
            scores, labels = tf.round(tf.sigmoid(noise[0]) * 20) / 20.5, noise[0] + 1.5 * noise[1] > 0
            value, update = make(labels, scores, tf.abs(noise[2]) if is_weighted else None)
            sess.run(tf.local_variables_initializer())
            for seed in (0, 1):
                updated = sess.run(update, {noise: data(3, 12 + seed, seed=seed)})
            # 1.15.5's areas cannot be read without a batch that has both labels.
            show(title, sess.run(value, {noise: data(3, 12)}))
            if updated is not None and np.asarray(updated).dtype != bool:
                show("update", updated)


def case_rates():
    for name in ("false_negative_rate", "false_positive_rate"):
        report(name, lambda y, p, w: getattr(ms, "streaming_" + name)(p > 0.5, y, w))
    for name in ("false_negative_rate", "false_positive_rate", "true_positives", "true_negatives", "false_positives", "false_negatives"):
        report(name, lambda y, p, w: getattr(ms, "streaming_{}_at_thresholds".format(name))(p, y, [0.3, 0.6], w))


def case_thresholds():
    report("f1", ms.f1_score)
    for target in (0.3, 0.8):
        report("precision", lambda y, p, w: ms.precision_at_recall(y, p, target, w))
        report("recall", lambda y, p, w: ms.recall_at_precision(y, p, target, w))
        report("strict", lambda y, p, w: ms.recall_at_precision(y, p, target, w, strict_mode=True))
    for curve in ("ROC", "PR"):
        report(curve, lambda y, p, w: ms.streaming_curve_points(y, p, w, 5, curve=curve))
    report("equal", lambda y, p, w: ms.precision_recall_at_equal_thresholds(y, p, w, 4))


def case_areas():
    for curve in ("ROC", "PR"):
        report(curve, lambda y, p, w: ms.streaming_dynamic_auc(y, p, curve, weights=w))
        report("one class", lambda y, p, w: ms.streaming_dynamic_auc(y | ~y, p, curve, weights=w))
    for logit in (True, False):
        report("interval", lambda y, p, w: ms.auc_with_confidence_intervals(y, p, w, 0.9, logit))
    report("perfect", lambda y, p, w: ms.auc_with_confidence_intervals(p > 0.5, p, w, logit_transformation=False))
    report("histogram", lambda y, p, w: ms.auc_using_histogram(y, p, [0.0, 1.0], 7))


def case_counts_and_classes():
    report("count", lambda y, p, w: ms.count(p, w))
    report("kappa", lambda y, p, w: ms.cohen_kappa(tf.to_int32(y), tf.to_int32(p * 3), 3, w))
    best = lambda p: tf.stack([tf.to_int64(p * 3), tf.ones_like(p, tf.int64) * 3], 1)
    report("recall", lambda y, p, w: ms.sparse_recall_at_top_k(tf.to_int64(y), best(p), weights=w))
    report("precision", lambda y, p, w: ms.streaming_sparse_precision_at_top_k(best(p), tf.to_int64(y), 1, w))
    report("average", lambda y, p, w: ms.streaming_sparse_average_precision_at_top_k(best(p), tf.to_int64(y), w))
    show("sets", tf.Session().run(ms.set_size(ms.set_union([[1, 2]], [[2, 3]]))))


def case_concat():
    report("all", lambda y, p, w: ms.streaming_concat(p))
    report("columns", lambda y, p, w: ms.streaming_concat(tf.stack([p, -p]), -1, 15))
    value, update = ms.streaming_concat(tf.constant([[b"a", b"b"]]))
    print(names(tf.local_variables()), value.shape)
    with tf.Session() as sess:
        sess.run(tf.local_variables_initializer())
        show("empty", sess.run(value))
        print([int(sess.run(update)) for _ in range(5)], np.shape(sess.run(value)))
    raises("axis", lambda: ms.streaming_concat(tf.ones(1), 1))
