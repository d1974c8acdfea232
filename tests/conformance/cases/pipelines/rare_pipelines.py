"""Rare settings of estimators and their exports, and what a bad batch says."""

import json
import os
import types

import tensorflow as tf
from probe import raises


def case_a_task_of_an_unknown_type_has_no_device_filters():
    cluster = {"chief": ["a:1"], "ps": ["b:1"], "actor": ["c:1"]}
    for kind in cluster:
        os.environ["TF_CONFIG"] = json.dumps({"cluster": cluster, "task": {"type": kind, "index": 0}})
        config = tf.estimator.RunConfig().session_config
        print(kind, config and sorted(config.device_filters))


def case_a_served_feature_may_wrap_a_tensor():
    class Labeled(types.SimpleNamespace):
        pass

    tf.register_tensor_conversion_function(Labeled, lambda value, *args, **kwargs: value.tensor)
    text = tf.placeholder(tf.string)
    print(list(tf.estimator.export.ServingInputReceiver(Labeled(tensor=tf.ones([1])), text).features))
    raises("plain", lambda: tf.estimator.export.ServingInputReceiver([1.0], text))


def case_keys_of_an_exported_evaluation():
    from tensorflow.python.estimator.export import export

    def model_fn(features, labels, mode):
        mean = tf.keras.metrics.Mean()
        mean.update_state([1.0])
        one, step = tf.constant(1.0), tf.assign_add(tf.train.get_global_step(), 1)
        predictions = {"predictions_0": one, "classes": one, ("head", "scores"): one}
        return tf.estimator.EstimatorSpec(mode, predictions, one, step, {"metrics_0": (one, one), "mean": mean})

    def receiver():
        x = tf.placeholder(tf.float32)
        return export.UnsupervisedInputReceiver(x, x)

    estimator = tf.estimator.Estimator(model_fn, "model")
    estimator.train(lambda: tf.ones([1]), steps=1)
    folder = estimator.experimental_export_all_saved_models("export", {"eval": receiver})
    with tf.Session(graph=tf.Graph()) as session:
        outputs = tf.saved_model.load(session, ["eval"], folder).signature_def["eval"].outputs
    print(sorted(outputs), outputs["metrics/mean/update_op"].name)


def first(dataset):
    return tf.Session().run(dataset.make_one_shot_iterator().get_next())


def case_messages_of_bad_batches():
    uneven = tf.data.Dataset.from_tensor_slices([3, 3, 4]).map(tf.range)
    raises("batch", lambda: first(uneven.batch(3)), "element 2 had shape [4]")
    raises("padded", lambda: uneven.padded_batch(2, [[1]]), "1-D tensor of tf.int64")
    pairs = tf.data.Dataset.from_generator(lambda: [1], (tf.int32, tf.int64))
    raises("pair", lambda: first(pairs), "was (tf.int32, tf.int64)")
