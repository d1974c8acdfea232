"""tf_slim: a convolutional classifier, through its training and evaluation loops."""

import tensorflow as tf
import tf_slim as slim
from harness import IMAGES, LABELS, report, report_checkpoint


def classifier(is_training):
    decay = slim.l2_regularizer(0.01)
    norm = {"is_training": is_training, "decay": 0.5}
    with slim.arg_scope(
        [slim.conv2d], normalizer_fn=slim.batch_norm, normalizer_params=norm, weights_regularizer=decay
    ):
        net = slim.repeat(tf.constant(IMAGES), 2, slim.conv2d, 4, 3, scope="stem")
    net = slim.separable_conv2d(slim.max_pool2d(net, 2), 4, 3, 1)
    net = slim.dropout(slim.layer_norm(slim.flatten(net)), 0.8, is_training=is_training)
    return slim.fully_connected(net, 3, activation_fn=None, scope="logits")


with tf.Graph().as_default():
    tf.set_random_seed(1)
    tf.losses.sparse_softmax_cross_entropy(LABELS, classifier(True))
    optimizer = tf.train.MomentumOptimizer(0.05, 0.9)
    step = slim.learning.create_train_op(tf.losses.get_total_loss(), optimizer, clip_gradient_norm=1.0)
    # The library does not stop its timed saves before its last one, so either could end up as the latest.
    report("last loss", slim.learning.train(step, "log", number_of_steps=5, save_interval_secs=0))

checkpoint = tf.train.latest_checkpoint("log")
report_checkpoint(checkpoint)

with tf.Graph().as_default():
    logits, labels = classifier(False), tf.constant(LABELS)
    values, updates = slim.metrics.aggregate_metric_map(
        {
            "accuracy": slim.metrics.streaming_accuracy(tf.argmax(logits, 1), labels),
            "auc": slim.metrics.streaming_auc(tf.nn.softmax(logits)[:, 0], tf.equal(labels, 0)),
        }
    )
    report("metrics", slim.evaluation.evaluate_once("", checkpoint, "eval", eval_op=updates, final_op=values))

with tf.Graph().as_default(), tf.Session() as session:
    logits = classifier(False)
    slim.assign_from_checkpoint_fn(checkpoint, slim.get_model_variables())(session)
    report("restored logits", session.run(logits)[:2])
