"""The ready-made estimators and the heads: seeded training, stored names, metrics and predictions."""

import numpy as np
import tensorflow as tf
from probe import data, raises, show

TOLERANCE = 1e-3
fc, E = tf.feature_column, tf.estimator
FEATURES = {"x": data(4, 2), "word": np.array(["a", "b", "c", "a"]), "w": np.float32([1, 2, 0.5, 1])}
X, WORD = fc.numeric_column("x", 2), fc.categorical_column_with_hash_bucket("word", 4)
EMBEDDED = fc.embedding_column(WORD, 2)


def seeded():
    return E.RunConfig("run", tf_random_seed=2)


def show_all(values):
    for key in sorted(values):
        show(str(key), values[key])


def exercise(estimator, labels):
    def input_fn():
        return tf.data.Dataset.from_tensors((FEATURES, labels)).repeat(2)

    estimator.train(input_fn)
    print(estimator.get_variable_names())
    show_all(estimator.evaluate(input_fn))
    show_all(next(estimator.predict(input_fn)))


def case_dnn_classifier_with_dropout_and_batch_norm():
    exercise(
        E.DNNClassifier([4, 3], [X, EMBEDDED], dropout=0.25, batch_norm=True, config=seeded()), [0, 1, 1, 0]
    )


def case_linear_classifier_with_named_classes_and_its_export():
    estimator = E.LinearClassifier([X, WORD, EMBEDDED], None, 3, "w", ["p", "q", "r"], config=seeded())
    exercise(estimator, ["q", "p", "r", "q"])
    receiver = E.export.build_parsing_serving_input_receiver_fn(fc.make_parse_example_spec([X, WORD]))
    example = tf.train.Example()
    example.features.feature["x"].float_list.value.extend([1, 2])
    with tf.Session() as sess:
        folder = estimator.export_saved_model("export", receiver)
        signatures = tf.saved_model.loader.load(sess, ["serve"], folder).signature_def
        print(sorted(signatures))
        default = signatures["serving_default"]
        fetches = {key: info.name for key, info in default.outputs.items()}
        show_all(sess.run(fetches, {default.inputs["inputs"].name: [example.SerializeToString()]}))


def case_wide_and_deep_regressor():
    estimator = E.DNNLinearCombinedRegressor(
        None,
        [WORD],
        "Ftrl",
        [X, EMBEDDED],
        "Adam",
        [3],
        label_dimension=2,
        weight_column="w",
        config=seeded(),
    )
    exercise(estimator, data(4, 2, seed=1))


def case_baseline_classifier():
    exercise(E.BaselineClassifier(weight_column="w", config=seeded()), [0, 1, 1, 1])


def case_several_heads():
    heads = tf.contrib.estimator
    head = heads.multi_head(
        [
            heads.multi_label_head(2, "w", [0.4], classes_for_class_based_metrics=[1], name="tags"),
            heads.poisson_regression_head(name="count"),
            heads.logistic_regression_head(name="share"),
            heads.binary_classification_head(thresholds=[0.6], name="flag"),
        ],
        [1.0, 0.5, 2.0, 1.0],
    )
    labels = {
        "tags": np.array([[1, 0], [1, 1], [0, 0], [0, 1]]),
        "count": np.float32([0, 3, 1, 2]),
        "share": np.float32([0.1, 0.9, 0.5, 1]),
        "flag": np.array([1, 0, 0, 1]),
    }
    exercise(E.LinearEstimator(head, [X], optimizer="SGD", config=seeded()), labels)


def case_mistakes():
    def build(estimator, labels, features=FEATURES):
        with tf.Graph().as_default():
            tf.train.create_global_step()
            estimator.model_fn(features, labels and tf.constant(labels), "train", estimator.config)

    raises("no columns", lambda: E.DNNLinearCombinedClassifier("run"), "must be defined")
    raises("one class", lambda: E.LinearClassifier([X], "run", 1), "n_classes")
    raises("floats", lambda: build(E.LinearClassifier([X], "run", 3), [0.0] * 4), "integer")
    raises("one-hot", lambda: build(E.LinearClassifier([X], "run", 3), [[0, 0, 1]] * 4), "Mismatched")
    raises("no labels", lambda: build(E.LinearRegressor([X], "run"), None), "labels")
    raises("no dict", lambda: build(E.LinearRegressor([X], "run"), [0.0], data(1, 2)), "dictionary")
    raises(
        "optimizer", lambda: build(E.LinearRegressor([X], "run", optimizer="Other"), [0.0] * 4), "Unsupported"
    )
