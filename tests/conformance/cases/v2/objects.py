"""The classes and scopes of tf.compat.v2, in graphs."""

import numpy as np
import tensorflow.compat.v1 as v1
import tensorflow.compat.v2 as tf
from probe import data, names, raises, show


def run(fetches):
    with v1.Session() as session:
        session.run([v1.global_variables_initializer(), v1.tables_initializer()])
        return session.run(fetches)


def elements(dataset):
    batch = dataset.take(6).batch(6)
    return run(v1.data.make_one_shot_iterator(batch).get_next())


def case_name_scopes():
    scope = tf.name_scope("a")
    with scope as outer, scope as inner, tf.keras.backend.name_scope("b"):
        print(outer, inner, scope.name, tf.constant(1).name, isinstance(scope, v1.name_scope))
    print(tf.constant(1).name)
    raises("none", lambda: tf.name_scope(None), "must be a string")
    raises("default", lambda: tf.name_scope("a", "b"))


def case_devices():
    with tf.device("/cpu:0"):
        print(tf.constant(1).device)
    raises("function", lambda: tf.device(lambda op: "/cpu:0"), "does not support functions")
    spec = tf.DeviceSpec("ps", device_type="cpu")
    others = spec.parse_from_string("/task:1"), spec.replace(task=2), spec.make_merged_spec(tf.DeviceSpec("w"))
    print([each.to_string() for each in (spec, *others)])
    raises("set", lambda: setattr(spec, "job", "w"))
    raises("merge", lambda: spec.merge_from(spec))


def case_static_assertions():
    x, debugging = v1.placeholder(tf.float32, [2]), tf.debugging
    print(debugging.assert_type(x, tf.float32), debugging.assert_scalar(1), debugging.assert_integer(1))
    print(debugging.assert_shapes([(x, ("n",))]), type(tf.assert_rank(x, 1, "m")).__name__)
    raises("type", lambda: debugging.assert_type(x, tf.int32, "mine"), "mine")
    raises("scalar", lambda: debugging.assert_scalar(x, "mine"), "mine")
    raises("integer", lambda: debugging.assert_integer(x, "mine"), "mine")
    raises("shapes", lambda: debugging.assert_shapes([(x, (3,))], None, None, "mine"), "mine")
    raises("rank", lambda: debugging.assert_rank(x, 2, "mine"), "mine")
    raises("at least", lambda: debugging.assert_rank_at_least(x, 2, "mine"), "mine")
    raises("in", lambda: debugging.assert_rank_in(x, [0, 2], "mine"), "mine")
    raises("less", lambda: run(debugging.assert_less(2, 1, "mine")), "mine")
    raises("near", lambda: run(debugging.assert_near(2.0, 1.0, 0.1, 0.1, "mine")), "mine")
    raises("none equal", lambda: run(debugging.assert_none_equal(1, 1, 3, "mine")), "mine")


def case_initializer_configs():
    for name in "Zeros Constant RandomUniform RandomNormal TruncatedNormal Orthogonal Identity GlorotNormal he_normal".split():
        made = getattr(tf.initializers, name)()
        print(type(made).__name__, sorted(made.get_config().items()), isinstance(made, tf.initializers.Initializer))
    print(tf.initializers.VarianceScaling(distribution="Normal").distribution)
    print(tf.initializers.RandomNormal.from_config(v1.random_normal_initializer(2.0).get_config()).mean)
    raises("mode", lambda: tf.initializers.VarianceScaling(mode="all"))
    raises("too few", lambda: tf.constant_initializer([1, 2])([3]))
    raises("text", lambda: tf.ones_initializer()([1], tf.string))
    raises("get_variable", lambda: v1.get_variable("v", [2], initializer=tf.ones_initializer()))
    print(tf.constant_initializer(1)([2]).dtype.name)


def case_a_seeded_initializer_repeats_itself():
    initializer = tf.initializers.GlorotUniform(4)
    layers = [tf.keras.layers.Dense(2, kernel_initializer=initializer) for _ in range(2)]
    for value in run([layer(tf.constant(data(1, 3))) for layer in layers]):
        show("output", value)


def case_set_seed():
    tf.random.set_seed(5)
    show("drawn", run(tf.random.uniform([3])))


def case_split_gives_ragged_rows():
    for value in ("a b", ["a b", "", "c"], [["a b"], ["c"]], tf.ragged.constant([["a b", "c"], []])):
        tokens = run(tf.strings.split(value))
        print(type(tokens).__name__, tokens.tolist() if isinstance(tokens, np.ndarray) else tokens.to_list())
    print(run(tf.strings.split(["a,b,c"], ",", 1)).to_list())


def case_datasets():
    experimental, Dataset = tf.data.experimental, tf.data.Dataset
    numbers = Dataset.range(8).shuffle(8, seed=1).map(lambda x: x * 2)
    print(isinstance(numbers, Dataset), isinstance(v1.data.Dataset.range(1), Dataset), numbers.element_spec.dtype.name)
    show("numbers", elements(numbers))
    show("counter", elements(experimental.Counter(3, 2)))
    show("random", elements(experimental.RandomDataset(3)))
    sources = [Dataset.range(9), Dataset.range(10, 19)]
    show("chosen", elements(experimental.choose_from_datasets(sources, Dataset.range(2).repeat())))
    show("sampled", elements(experimental.sample_from_datasets(sources, [0.3, 0.7], 2)))


def case_datasets_from_files():
    experimental = tf.data.experimental
    with open("a.csv", "w") as file:
        file.write("x,y\n1,2\n3,4\n")
    with tf.io.TFRecordWriter("a.records") as writer:
        writer.write(b"")
    __import__("sqlite3").connect("a.db").close()
    show("lines", elements(tf.data.TextLineDataset("a.csv")))
    show("fixed", elements(tf.data.FixedLengthRecordDataset("a.csv", 4)))
    show("records", elements(tf.data.TFRecordDataset("a.records")))
    show("csv", elements(experimental.CsvDataset("a.csv", [0, 0], header=True)))
    show("sql", elements(experimental.SqlDataset("sqlite", "a.db", "SELECT 7", (tf.int32,))))
    show("columns", elements(experimental.make_csv_dataset("a.csv", 2, shuffle=False))["y"])
    features = {"n": tf.io.FixedLenFeature([], tf.int64, 5)}
    show("features", elements(experimental.make_batched_features_dataset("a.records", 1, features))["n"])


def case_tables():
    pairs = tf.lookup.KeyValueTensorInitializer(["a", "b"], [0, 1], value_dtype=tf.int64)
    tables = tf.lookup.StaticHashTable(pairs, -1), tf.lookup.StaticVocabularyTable(pairs, 3)
    show("found", run([table.lookup(tf.constant(["b", "z"])) for table in tables]))


def case_feature_columns():
    with open("words", "w") as file:
        file.write("a\nb\n")
    column = tf.feature_column.categorical_column_with_vocabulary_file("w", "words", None, tf.string, None, 2)
    print(column.num_buckets, column.default_value, list(tf.feature_column.make_parse_example_spec([column])))
    for make in (tf.estimator.classifier_parse_example_spec, tf.estimator.regressor_parse_example_spec):
        print([(key, spec.dtype.name) for key, spec in sorted(make([column], "label").items())])


def case_estimator():
    def model(features, mode):
        step = v1.train.get_global_step().assign_add(1)
        return tf.estimator.EstimatorSpec(mode, loss=tf.reduce_sum(features), train_op=step)

    estimator = tf.estimator.Estimator(model, "model").train(lambda: tf.constant([1.0, 2.0]), steps=2)
    print(sorted((key, float(value)) for key, value in estimator.evaluate(lambda: tf.constant([4.0]), 1).items()))
    print(tf.saved_model.contains_saved_model("model"))


def case_strategies():
    for strategy in (tf.distribute.OneDeviceStrategy("/cpu:0"), tf.distribute.MirroredStrategy(["/cpu:0"])):
        with strategy.scope():
            weight = tf.Variable(2.0)
            total = strategy.reduce(tf.distribute.ReduceOp.SUM, strategy.experimental_run_v2(lambda: weight * [1, 2]), 0)
        print(run(total), isinstance(strategy, tf.distribute.Strategy), isinstance(strategy.extended, tf.distribute.StrategyExtended))
    print(tf.distribute.experimental.MultiWorkerMirroredStrategy().num_replicas_in_sync)
    print(tf.distribute.experimental.CentralStorageStrategy(["/cpu:0"]).num_replicas_in_sync)


def case_recurrent_layers():
    inputs, layers = tf.constant(data(2, 3, 2)), tf.keras.layers
    seeded = {"kernel_initializer": tf.initializers.GlorotUniform(1), "recurrent_initializer": tf.initializers.GlorotUniform(2)}
    for layer in (layers.GRU(2, **seeded), layers.LSTM(2, **seeded), layers.RNN(layers.GRUCell(2, **seeded)), layers.RNN(layers.LSTMCell(2, **seeded))):
        show(layer.name, run(layer(inputs)))
        print(names(layer.weights), [weight.shape.as_list() for weight in layer.weights])
    config = layers.GRU.from_config(layers.GRU(2, time_major=True).get_config()).get_config()
    print([config[key] for key in ("recurrent_activation", "reset_after", "implementation", "time_major")])


def case_frozen_batch_normalization_uses_its_averages():
    for trainable in (True, False):
        layer = tf.keras.layers.BatchNormalization(trainable=trainable)
        show(layer.name, run(layer(tf.constant(data(3, 2)), training=True)))


def case_loss_reductions():
    Reduction = tf.losses.Reduction
    print(Reduction.all(), run(tf.losses.MeanSquaredError(Reduction.SUM)([[1.0], [2.0]], tf.zeros([2, 1]))))
    raises("unknown", lambda: Reduction.validate("weighted_sum"), "Invalid Reduction Key")


def case_checks_for_tests():
    with v1.Session():
        for jacobians in tf.test.compute_gradient(lambda x, y: x * x * y, [np.array([1.0, 2.0]), np.array(3.0)]):
            print([np.round(each, 4).tolist() for each in jacobians])
    raises("not a list", lambda: tf.test.compute_gradient(tf.exp, 1.0))
    graph = v1.get_default_graph().as_graph_def()
    raises("same", lambda: tf.test.assert_equal_graph_def(graph, graph))
    raises("other", lambda: tf.test.assert_equal_graph_def(graph, v1.GraphDef()))


def case_modules_can_be_searched():
    class Part(tf.Module):
        _TF_MODULE_IGNORED_PROPERTIES = tf.Module._TF_MODULE_IGNORED_PROPERTIES | {"hidden"}

    whole, part = Part(), Part()
    whole.b, whole.a, part.v = {"k": tf.Variable(1.0, name="b")}, [part, part], tf.Variable(2.0, name="v")
    whole.hidden = tf.Variable(3.0, name="hidden")
    is_variable = lambda value: isinstance(value, tf.Variable)
    print(names(whole.variables), names(whole._flatten(False, is_variable)))
    print([path for path, _ in whole._flatten(predicate=is_variable, with_path=True)])
    whole.left_out = whole._no_dependency([tf.Variable(4.0)])
    with v1.Session() as session:
        session.run(v1.global_variables_initializer())
        print([key for key, _ in tf.train.list_variables(v1.train.Checkpoint(m=whole).write("./c"))])
    print(sorted(tf.Tensor.OVERLOADABLE_OPERATORS))
