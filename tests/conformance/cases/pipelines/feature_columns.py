"""Each kind of feature column through input_layer, linear_model and the layers, with seeded weights."""

import numpy as np
import tensorflow as tf
from probe import data, raises, show

fc = tf.feature_column


def features():
    return {
        "size": [[0.5, 2.0], [-1.0, 1.0], [3.0, 0.0]],
        "word": [["a", "b"], ["z", ""], ["b", "b"]],
        "other": ["b", "a", "c"],
        "number": [[1, 3], [-1, 0], [2, 2]],
        "weight": [[0.5, 2.0], [1.0, 0.0], [3.0, 0.25]],
    }


def categorical_columns():
    with open("words.txt", "w") as file:
        file.write("b\na\n")
    listed = fc.categorical_column_with_vocabulary_list("word", ["a", "b"])
    buckets = fc.bucketized_column(fc.numeric_column("size", 2), [0, 1])
    return [
        listed,
        buckets,
        fc.categorical_column_with_vocabulary_list("number", [3, 2], num_oov_buckets=2),
        fc.categorical_column_with_vocabulary_file("word", "words.txt", num_oov_buckets=1),
        fc.categorical_column_with_vocabulary_file("other", "words.txt", default_value=0),
        fc.categorical_column_with_hash_bucket("number", 5, tf.int64),
        fc.categorical_column_with_identity("number", 4),
        fc.categorical_column_with_identity("number", 3, default_value=0),
        fc.weighted_categorical_column(listed, "weight"),
        fc.crossed_column([fc.crossed_column(["other", listed], 3), buckets], 7),
    ]


def run(fetches, load=False):
    with tf.Session() as sess:
        sess.run([tf.global_variables_initializer(), tf.tables_initializer()])
        for seed, variable in enumerate(tf.trainable_variables() if load else []):
            variable.load(data(*variable.shape.as_list(), seed=seed))
        return sess.run(fetches)


def show_variables():
    print([(v.name, v.shape.as_list(), v.trainable) for v in tf.global_variables()])


def case_indicators_and_seeded_embeddings():
    tf.set_random_seed(3)
    outputs = []
    for column in categorical_columns():
        print(column.name, sorted(fc.make_parse_example_spec([column]).items()))
        encodings = [fc.indicator_column(column), fc.embedding_column(column, 2, "sqrtn", max_norm=0.9)]
        outputs.append(fc.input_layer(features(), encodings))
    show_variables()
    for value in run(outputs):
        show("output", value)


def case_linear_models():
    outputs = []
    for column in categorical_columns():
        outputs.append(fc.linear_model(features(), [column], 2, "mean"))
    word, owners = categorical_columns()[0], {}
    columns = [fc.numeric_column("size", 2, normalizer_fn=lambda x: x * 2), fc.embedding_column(word, 2)]
    with tf.variable_scope("outer"):
        outputs.append(fc.linear_model(features(), columns, cols_to_vars=owners))
    print(sorted([v.name for v in owned] for owned in owners.values()))
    show_variables()
    for value in run(outputs, load=True):
        show("output", value)


def case_shared_embeddings_and_the_layer():
    tf.set_random_seed(5)
    word, other = [fc.categorical_column_with_hash_bucket(key, 4) for key in ["word", "other"]]
    shared = fc.shared_embedding_columns([word, other], 2)
    tensors = {key: tf.constant(value) for key, value in features().items()}
    outputs = [fc.input_layer(tensors, shared), fc.linear_model(tensors, shared)]
    layer = tf.keras.layers.DenseFeatures([fc.embedding_column(word, 3), fc.numeric_column("size", [2])])
    outputs += [layer(tensors), layer(tensors)]
    show_variables()
    print([v.name for v in layer.trainable_weights], [output.shape.as_list() for output in outputs])
    for value in run(outputs):
        show("output", value)


def case_sequences():
    indices = [[0, 0], [0, 1], [2, 0]]
    steps = {
        "word": tf.SparseTensor(indices, ["a", "b", "b"], [3, 2]),
        "size": tf.SparseTensor(indices, [1.0, 2.0, 3.0], [3, 2]),
    }
    word = fc.sequence_categorical_column_with_vocabulary_list("word", ["a", "b"])
    columns = [fc.embedding_column(word, 2), fc.indicator_column(word)]
    layer = tf.keras.experimental.SequenceFeatures(
        columns + [fc.sequence_numeric_column("size", default_value=9.0)]
    )
    outputs = layer(steps) + tf.contrib.feature_column.sequence_input_layer(steps, columns)
    show_variables()
    for value in run(outputs, load=True):
        show("output", value)
    raises("as a plain input", lambda: fc.input_layer(steps, columns))


def case_mistakes():
    size, word = fc.numeric_column("size", 2, 1.5), fc.categorical_column_with_hash_bucket("word", 3)
    print(size, word, fc.numeric_column("x", [1, 2], np.array([[1, 2]])).default_value)
    raises("categorical", lambda: fc.input_layer(features(), [word]), "embedding_column")
    raises("twice", lambda: fc.input_layer(features(), [size, size]), "Duplicate")
    raises("none", lambda: fc.input_layer(features(), []), "empty")
    raises("absent", lambda: fc.input_layer({}, size), "not in features")
    raises("scalar", lambda: fc.input_layer({"size": 1.0}, size), "rank 0")
    raises("dtype", lambda: fc.linear_model({"word": [[1]]}, word), "compatible")
    raises("unsorted", lambda: fc.bucketized_column(size, [1, 0]), "sorted")
    raises("default", lambda: fc.numeric_column("x", dtype=tf.int32, default_value=0.5))
    raises("hashed cross", lambda: fc.crossed_column([word, "other"], 3), "crossing")
    raises("repeated word", lambda: fc.categorical_column_with_vocabulary_list("x", ["a", "a"]), "Duplicate")
    raises("two specs", lambda: fc.make_parse_example_spec([size, fc.numeric_column("size")]), "different")
    raises(
        "range", lambda: run(fc.linear_model(features(), fc.categorical_column_with_identity("number", 2)))
    )
    print(sorted(tf.estimator.classifier_parse_example_spec([size], "label", weight_column="w").items()))
