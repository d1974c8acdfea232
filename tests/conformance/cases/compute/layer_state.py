"""Which weights a layer lists, and when its updates run."""

import numpy as np
import tensorflow as tf
from probe import data, names, show

layers = tf.keras.layers


def case_frozen_batch_normalization_keeps_its_averages_eagerly():
    tf.enable_eager_execution()
    for shape in ([4, 2], [4, 1, 1, 2]):
        x = tf.constant(data(*shape) + 3)
        for kind in (layers.BatchNormalization, tf.layers.BatchNormalization):
            for traced in (False, True):
                layer = kind(momentum=0.5, trainable=False)
                call = lambda x: layer(x, training=True)
                y = (tf.function(call) if traced else call)(x)
                show("moving", [layer.moving_mean.numpy(), layer.moving_variance.numpy(), y.numpy().ravel()[:2]])


def case_frozen_owner_stops_the_updates_of_its_layers():
    class Block(tf.keras.Model):
        def __init__(self):
            super().__init__()
            self.norm = layers.BatchNormalization(momentum=0.5)

        def call(self, x):
            return self.norm(x, training=True)

    tf.enable_eager_execution()
    block, x = Block(), tf.constant(data(4, 2) + 3)
    block.trainable = False
    block.norm.trainable = True
    block(x)
    show("frozen", block.norm.moving_mean.numpy())
    block.trainable = True
    block(x)
    show("thawed", block.norm.moving_mean.numpy())


def case_frozen_layer_skips_callable_updates():
    class Counting(layers.Layer):
        def build(self, input_shape):
            self.count = self.add_weight("count", [], initializer="zeros", trainable=False)

        def call(self, x):
            self.add_update(lambda: self.count.assign_add(1.0))
            return x

    tf.enable_eager_execution()
    for trainable in (True, False):
        layer = Counting(trainable=trainable)
        layer(tf.ones([1]))
        show("count", layer.count.numpy())


def case_frozen_stateful_layer_carries_its_state():
    tf.enable_eager_execution()
    ones = tf.ones_initializer()
    layer = layers.SimpleRNN(1, stateful=True, trainable=False, kernel_initializer=ones, recurrent_initializer=ones)
    x = tf.fill([1, 2, 1], 0.1)
    show("outputs", [layer(x).numpy(), layer(x).numpy()])


def case_frozen_batch_normalization_in_a_graph():
    x = tf.constant(data(4, 2))
    tf.layers.batch_normalization(x, training=True, trainable=False)
    tf.contrib.layers.batch_norm(x, trainable=False)
    tf.contrib.layers.batch_norm(tf.reshape(x, [4, 1, 1, 2]), trainable=False)
    layer = layers.BatchNormalization(trainable=False)
    layer(x, training=True)
    print(len(tf.get_collection(tf.GraphKeys.UPDATE_OPS)), len(layer.updates))
    layer.trainable = True
    print(len(layer.updates))


def case_layer_shared_by_two_models():
    shared = layers.Dense(2, name="shared", kernel_regularizer="l2", input_shape=[2])
    x = layers.Input([2])
    model = tf.keras.Model(x, tf.keras.Sequential([shared])(tf.keras.Sequential([shared])(x)))
    print(names(model.trainable_weights), names(model.weights), len(model.get_weights()), len(model.losses))
    print(model.count_params())


def case_variable_shared_by_two_layers():
    class Holder(layers.Layer):
        def __init__(self, *members):
            super().__init__()
            self.members = list(members)
            self.first = members[0]

    weight, frozen = tf.Variable(1.0, name="weight"), tf.Variable(1.0, False, name="frozen")
    inner = Holder(weight, frozen)
    for layer in (inner, Holder(inner, inner), Holder(inner, weight), Holder(inner, Holder(weight, frozen))):
        print(names(layer.trainable_weights), names(layer.non_trainable_weights))


def case_result_of_an_assignment_is_no_weight():
    tf.enable_eager_execution()
    layer = layers.Layer()
    layer.weight = tf.Variable(1.0)
    layer.written = layer.weight.assign_add(2.0)
    print(len(layer.weights))


def case_bidirectional_layer_takes_earlier_states():
    first, second = layers.Input([3, 2]), layers.Input([3, 2])
    _, *states = layers.Bidirectional(layers.LSTM(2, return_state=True))(first)
    output = layers.Bidirectional(layers.LSTM(2))(second, initial_state=states)
    model = tf.keras.Model([first, second], output)
    print(len(model.layers), len(model.weights))
    model.set_weights([data(*weight.shape.as_list(), seed=index) for index, weight in enumerate(model.weights)])
    show("output", model.predict([data(1, 3, 2), np.ones([1, 3, 2])]))


def case_frozen_keras_layer_has_trainable_variables():
    layer = layers.Dense(1, trainable=False)
    layer(tf.ones([1, 1]))
    tf.layers.dense(tf.ones([1, 1]), 1, trainable=False, name="classic")
    column = tf.feature_column.embedding_column(tf.feature_column.categorical_column_with_identity("id", 2), 1)
    layers.DenseFeatures([column], trainable=False)({"id": tf.constant([[1]])})
    print(names(tf.trainable_variables()), names(layer.trainable_weights), names(layer.non_trainable_weights))


def case_layer_built_frozen_learns_once_thawed():
    tf.enable_eager_execution()
    layer, x = layers.Dense(1, trainable=False), tf.ones([1, 1])
    layer(x)
    layer.trainable = True
    with tf.GradientTape() as tape:
        y = layer(x)
    print([grad is None for grad in tape.gradient(y, layer.trainable_weights)])


def built(name):
    layer = layers.Dense(1, name=name, use_bias=False)
    layer(tf.ones([1, 1]))
    return layer


def case_replaced_attributes_are_no_longer_weights():
    owner = layers.Layer()
    owner.weight = tf.Variable(1.0, name="old")
    owner.weight = tf.Variable(2.0, name="new")
    owner.first = owner.second = tf.Variable(3.0, name="twice")
    owner.first = None
    owner.head, owner.body, owner.tail = built("head"), built("body"), built("tail")
    owner.head, owner.body, owner.tail = built("other"), owner.body, None
    print(names(owner.weights))
    owner.body.kernel = 2 * owner.body.kernel
    print(names(owner.weights))


def case_layers_in_a_dict_come_in_the_order_of_its_keys():
    owner = layers.Layer()
    owner.by_size = {10: built("ten"), 2: built("two")}
    print(names(owner.weights))


def case_classic_layer_inside_a_model_has_resource_variables():
    owner = layers.Layer()
    owner.dense = tf.layers.Dense(1)
    owner.dense(tf.ones([1, 1]))
    print(owner.dense.kernel.op.type)


class OffByDefault(layers.Dropout):
    def call(self, x, training=False):
        return super().call(x, training=training)


def dropouts(x):
    return {
        "function": tf.layers.dropout(x),
        "class": tf.layers.Dropout(0.5)(x),
        "class, None": tf.layers.Dropout(0.5)(x, training=None),
        "keras": layers.Dropout(0.5)(x),
        "own": OffByDefault(0.5)(x),
        "own in a model": tf.keras.Sequential([OffByDefault(0.5)])(x),
    }


def case_learning_phase_in_a_graph():
    phase = tf.keras.backend.learning_phase()
    for label, value in sorted(tf.Session().run(dropouts(tf.ones([1, 60])), {phase: True}).items()):
        print(label, value.min())
    tf.layers.BatchNormalization()(tf.ones([2, 2]))
    print(len(tf.get_collection(tf.GraphKeys.UPDATE_OPS)))


def case_learning_phase_in_eager_execution():
    tf.enable_eager_execution()
    tf.keras.backend.set_learning_phase(1)
    for label, value in sorted(dropouts(tf.ones([1, 60])).items()):
        print(label, value.numpy().min())


def case_training_reaches_inner_layers():
    class Noisy(tf.keras.Model):
        def __init__(self):
            super().__init__()
            self.keras, self.classic = layers.Dropout(0.5), tf.layers.Dropout(0.5)

        def call(self, x, training=True):
            return tf.stack([self.keras(x), self.classic(x), self.keras(x, training), self.keras(x, None)])

    tf.enable_eager_execution()
    model, x = Noisy(), tf.ones([60])
    for options in ({}, {"training": True}, {"training": False}, {"training": None}):
        print(options, model(x, **options).numpy().min(1))
    print(model(x, True).numpy().min(1))


def case_losses_are_those_of_the_latest_call():
    class Penalized(tf.keras.Model):
        def call(self, x):
            self.add_loss(tf.reduce_sum(x))
            return x

    @tf.function
    def total(x):
        model(x)
        return tf.add_n(model.losses)

    tf.enable_eager_execution()
    model = Penalized()
    model(tf.ones([1]))
    print([total(tf.ones([size])).numpy().item() for size in (2, 3)])


def list_checkpoint(**members):
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    path = tf.train.Checkpoint(**members).save("./ckpt", sess)
    print(*(key for key, _ in tf.train.list_variables(path) if "JSON" not in key), sep="\n")


def case_checkpoint_keys_of_cells_and_columns():
    cells = tf.nn.rnn_cell
    stack = cells.MultiRNNCell([cells.DropoutWrapper(cells.BasicRNNCell(2)), cells.BasicRNNCell(2)])
    tf.nn.dynamic_rnn(stack, tf.ones([1, 2, 2]), dtype=tf.float32)
    column = tf.feature_column.embedding_column(tf.feature_column.categorical_column_with_identity("id", 2), 1)
    features = layers.DenseFeatures([column])
    features({"id": tf.constant([[1]])})
    list_checkpoint(stack=stack, features=features)


def case_replaced_kernel_is_still_saved():
    layer = built("dense")
    layer.kernel = 2 * layer.kernel
    list_checkpoint(layer=layer)


def case_classic_layer_lists_only_the_weights_that_it_adds():
    class Block(tf.layers.Layer):
        def build(self, input_shape):
            self.gain = self.add_weight("gain", [])
            self.gain = 2 * self.gain
            self.shift = tf.get_variable("shift", [])
            self.dense, self.norm = tf.layers.Dense(1), layers.BatchNormalization()

        def call(self, x):
            return self.norm(self.dense(self.gain * x + self.shift), training=True)

    block = Block()
    block(tf.ones([2, 1]))
    print(names(block.weights), len(tf.get_collection(tf.GraphKeys.UPDATE_OPS)), block.dense.kernel.op.type)


def case_model_s_training_replaces_the_learning_phase():
    x = layers.Input([60])
    given = (True, None, tf.keras.backend.learning_phase(), False)
    models = [tf.keras.Model(x, layers.Dropout(0.5)(x, training=each)) for each in given]
    for training in (True, False):
        show("least", tf.Session().run([tf.reduce_min(model(tf.ones([1, 60]), training)) for model in models]))


def case_time_distributed_keeps_known_batches_apart():
    class Centered(layers.Layer):
        def call(self, x):
            return x - tf.reduce_mean(x)

        def compute_output_shape(self, input_shape):
            return input_shape

    for batch in (2, None):
        x = tf.placeholder_with_default(data(2, 3, 1), [batch, 3, 1])
        for inner in (layers.BatchNormalization(), Centered(), layers.Lambda(Centered().call)):
            y = layers.TimeDistributed(inner)(x, training=True)
            show(str(y.shape), tf.keras.backend.get_session().run(y))


def case_variables_in_lists():
    for owner in (layers.Layer(), tf.keras.Model()):
        owner.given, owner.filled = [tf.Variable(1.0, name="given")], []
        owner.filled.append(tf.Variable(1.0, name="appended"))
        owner.classic = [tf.layers.Dense(1, use_bias=False)]
        owner.classic[0](tf.ones([1, 1]))
        print([(each.op.name, each.op.type) for each in owner.trainable_weights])
