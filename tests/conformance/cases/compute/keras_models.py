"""Sequential, functional and subclassed models in graph code."""

import json

import numpy as np
import tensorflow as tf
from probe import data, names, raises, show

keras = tf.keras
K, layers = keras.backend, keras.layers


def load(model):
    model.set_weights([np.abs(data(*v.shape.as_list(), seed=i)) for i, v in enumerate(model.weights)])


def branching_model():
    left, right = keras.Input([3], name="left"), keras.Input([3])
    shared = layers.Dense(2, "tanh")
    hidden = layers.concatenate([shared(left), layers.BatchNormalization()(shared(right))])
    return keras.Model([left, right], [layers.Dense(1)(hidden), layers.Dropout(0.5)(hidden)])


class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.norm = layers.BatchNormalization()
        self.scale = tf.Variable(2.0, name="scale")
        self.blocks = [layers.Dense(2)]
        self.blocks.append({"head": layers.Dense(1), "drop": layers.Dropout(0.5, seed=1)})

    def call(self, x, training=None):
        hidden = self.blocks[1]["drop"](self.blocks[0](self.norm(x)))
        return self.blocks[1]["head"](hidden) * self.scale


def case_sequential_with_an_input_shape():
    tf.set_random_seed(2)
    model = keras.Sequential([layers.Dense(2, input_dim=3), layers.Activation("linear")])
    model.add(layers.Dense(1, name="head"))
    model.summary()
    print(
        names(model.weights), names(model.inputs), model.output.name, model.output_shape, model.count_params()
    )
    y = model(tf.constant(data(2, 3)))
    show(y.name, K.eval(y))
    show("predicted", model.predict(data(3, 3), batch_size=2))
    print(json.dumps(json.loads(model.to_json()), sort_keys=True))
    model.pop()
    print(model.output.name, len(model.weights), model.get_layer(index=0).name)
    raises("missing", lambda: model.get_layer("head"), "No such layer")


def case_sequential_without_one():
    model = keras.Sequential([layers.Flatten(), layers.Dense(2)], name="net")
    raises("summary", model.summary, "not yet been built")
    y = model(tf.zeros([1, 2, 2]))
    print(y.name, names(model.weights), model.compute_output_shape([None, 2, 2]).as_list())
    model.summary()
    other = keras.Sequential([layers.Dense(2)])
    other.build((None, 3))
    print(names(other.weights))
    raises("no layer", lambda: other.add(abs), "instance of class Layer")


def case_functional_model():
    model = branching_model()
    model.summary()
    load(model)
    print(names(model.weights), model.input_names, model.output_names, len(model.updates))
    x = tf.constant(data(2, 3))
    outputs = model([x, -x], training=False)
    print(names(outputs), [shape.as_list() for shape in model.compute_output_shape([(4, 3), (4, 3)])])
    show("called", K.eval(outputs[0]))
    print(json.dumps(json.loads(model.to_json()), sort_keys=True))
    copy = keras.models.model_from_json(model.to_json())
    copy.set_weights(model.get_weights())
    show("copy", copy.predict([data(2, 3), -data(2, 3)])[0])
    stray = keras.Input([3])
    raises("disconnected", lambda: keras.Model(stray, model.outputs), "Graph disconnected")


def case_plain_ops_between_layers():
    x = keras.Input([2])
    hidden = layers.Dense(2)(x)
    model = keras.Model(x, layers.Dense(1)(tf.nn.relu(hidden) * 2 + hidden))
    load(model)
    print([layer.name for layer in model.layers])
    show("again", K.eval(model(tf.constant(data(2, 2)))))


def case_models_inside_models_with_recurrent_state():
    source, target = keras.Input([None, 2]), keras.Input([None, 2])
    _, h, c = layers.LSTM(2, return_state=True)(source)
    head = keras.Sequential([layers.Dense(1, input_shape=[2])])
    model = keras.Model([source, target], head(layers.LSTM(2)(target, initial_state=[h, c])))
    load(model)
    print([layer.name for layer in model.layers])
    copy = keras.models.clone_model(model)
    copy.set_weights(model.get_weights())
    for each in (model, copy):
        show("predicted", each.predict([data(1, 3, 2), data(1, 2, 2)]))


def case_subclassed_model():
    model = Net()
    x = tf.constant(data(4, 2))
    trained, plain = model(x, training=True), model(x, training=False)
    print(trained.name, plain.name, [layer.name for layer in model.layers], names(model.updates))
    print(names(model.weights), names(model.trainable_variables), names(model.non_trainable_variables))
    load(model)
    show("inference", K.eval(plain))
    show("training", K.eval(trained))
    model.summary()
    model.trainable = False
    print(model.trainable_weights, model.norm.trainable, model.updates)
    raises("count", lambda: model.set_weights([]), "expecting")
    raises("config", model.get_config)


def case_subclassed_layer():
    class Scaled(layers.Layer):
        def __init__(self, factor, **kwargs):
            super().__init__(**kwargs)
            self.inner = layers.Dense(1)

        def build(self, shape):
            self.calls = self.add_weight("calls", (), tf.int32, trainable=False)
            self.w = self.add_weight(shape=shape[1:], initializer="ones", regularizer=tf.nn.l2_loss)

        def call(self, x):
            self.add_loss(tf.reduce_sum(x))
            self.add_update(self.calls.assign_add(1))
            return self.inner(x * self.w)

    layer = Scaled(2)
    with tf.variable_scope("outer", reuse=True):
        print(layer(tf.ones([1, 2], tf.float64)).name, layer.dtype, names(layer.weights), names(layer.losses))
    K.get_session().run(layer.updates)
    print(K.get_value(layer.calls), layer.count_params(), layer.inbound_nodes)
    raises("config", layer.get_config, "get_config")
    raises("output", lambda: layer.output)


def keys(prefix):
    return [key.replace("/.ATTRIBUTES/VARIABLE_VALUE", "") for key, _ in tf.train.list_variables(prefix)]


def case_checkpoint_keys():
    net, classic = Net(), tf.layers.Dense(1)
    chain = keras.Sequential([layers.Bidirectional(layers.GRU(1)), layers.ReLU(), layers.Dense(1)])
    loss = classic(net(tf.ones([1, 2]))) + chain(tf.ones([1, 1, 1]))
    optimizer = tf.train.AdamOptimizer()
    optimizer.minimize(loss, var_list=classic.weights)
    root = tf.train.Checkpoint(net=net, classic=classic, chain=chain, wired=branching_model(), opt=optimizer)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        print("\n".join(keys(root.save("./all"))))


def case_weights_files():
    first, second = branching_model(), branching_model()
    load(first)
    first.save_weights("./weights")
    print(keys("./weights"), tf.train.latest_checkpoint("."))
    second.load_weights("./weights")
    print([np.array_equal(a, b) for a, b in zip(first.get_weights(), second.get_weights())])


def case_models_executing_eagerly():
    tf.enable_eager_execution()
    x = tf.constant(data(4, 3))
    chain = keras.Sequential([layers.Dense(2, input_dim=3, activity_regularizer="l2"), layers.Dropout(0.5)])
    recurrent = keras.Sequential([layers.Reshape((3, 1)), layers.LSTM(2)])
    for model, inputs in ((chain, x), (recurrent, x), (Net(), x), (branching_model(), [x, -x])):
        model(inputs)
        load(model)
        with tf.GradientTape() as tape:
            y = tf.nest.flatten(model(inputs, training=False))[0]
        show("output", y.numpy())
        show("gradient", tape.gradient(y, model.trainable_variables)[0].numpy())
        print([v.shape.as_list() for v in model.weights], len(model.losses))
    start = keras.Input([3])
    show("plain ops", keras.Model(start, layers.ReLU()(2 * tf.tanh(start)))(x).numpy())
    norm = tf.layers.BatchNormalization(momentum=0.5)
    norm(x, training=True)
    show(norm.moving_mean.name, norm.moving_mean.numpy())
    print(tf.layers.Dense(1)(x).shape, tf.layers.dense(x, 2).shape, tf.layers.dense(x, 3).shape)
    chain.save_weights("./weights")
    copy = keras.Sequential([layers.Dense(2, input_dim=3)])
    copy.load_weights("./weights")
    show("restored", copy(x).numpy())
