"""tf.keras layers called on tensors, and the functions that go with them."""

import numpy as np
import tensorflow as tf
from probe import data, names, raises, show

keras = tf.keras
K, layers = keras.backend, keras.layers
# 1.15.5 cannot always work out the output shapes of these.
SHAPELESS = (layers.Attention, layers.AdditiveAttention, layers.Lambda, layers.Bidirectional)


def check(make, *shapes, **call):
    """A layer's variables, outputs and input gradients under fixed weights, and a copy's from its config."""
    with tf.Graph().as_default(), tf.Session() as sess:
        tf.set_random_seed(1)
        np.random.seed(1)
        layer = make()
        feed = {tf.placeholder(tf.float32, (None,) + s[1:]): data(*s, seed=i) for i, s in enumerate(shapes)}
        inputs = list(feed) if len(feed) > 1 else next(iter(feed))
        outputs = tf.nest.flatten(layer(inputs, **call))
        print(layer.name, [(v.name, v.shape.as_list()) for v in layer.weights])
        layer.set_weights([data(*v.shape.as_list(), seed=i) * 0.5 for i, v in enumerate(layer.weights)])
        for y in outputs:
            show(str(y.shape.as_list()), sess.run(y, feed))
        if not call.get("training"):
            show("gradient", sess.run(tf.gradients(tf.nn.l2_loss(outputs[0] + 1), list(feed))[0], feed))
        if not isinstance(layer, SHAPELESS):
            copy = type(layer).from_config(layer.get_config())
            found = copy.compute_output_shape(tf.nest.map_structure(lambda x: x.shape, inputs))
            print([shape.as_list() for shape in tf.nest.flatten(found)])


def case_activations():
    for name in "elu exponential hard_sigmoid linear selu sigmoid softmax softplus softsign tanh".split():
        check(lambda: layers.Activation(name), (2, 1, 3))
    check(lambda: layers.ReLU(1.0, 0.1, 0.2), (2, 4))
    check(lambda: layers.ReLU(6), (2, 4))
    check(lambda: layers.PReLU(shared_axes=[1]), (2, 2, 2))
    check(lambda: layers.ELU(0.5), (2, 3))
    check(lambda: layers.Softmax(1), (1, 2, 2))
    check(layers.LeakyReLU, (2, 3))
    check(layers.ThresholdedReLU, (2, 3))
    raises("unknown", lambda: layers.Activation("bent"), "Unknown activation function")


def case_rearranging():
    check(lambda: layers.Reshape((-1, 2)), (2, 4))
    check(lambda: layers.Permute((2, 1)), (1, 2, 3))
    check(lambda: layers.RepeatVector(2), (2, 2))
    check(lambda: layers.ZeroPadding1D((1, 0)), (1, 2, 1))
    check(lambda: layers.ZeroPadding2D((1, (0, 2)), "channels_first"), (1, 1, 2, 1))
    check(layers.ZeroPadding3D, (1, 1, 1, 1, 1))
    check(layers.Cropping1D, (1, 4, 1))
    check(lambda: layers.Cropping2D(((1, 0), (0, 2))), (1, 3, 3, 1))
    check(layers.Cropping3D, (1, 3, 3, 4, 1))
    check(layers.UpSampling1D, (1, 2, 2))
    check(lambda: layers.UpSampling3D((1, 2, 2)), (1, 1, 2, 1, 1))
    raises("size", lambda: layers.Reshape((5,))(tf.zeros([1, 4])))


def case_upsampling_images():
    check(lambda: layers.UpSampling2D((2, 3)), (1, 2, 2, 1))
    check(lambda: layers.UpSampling2D(2, "channels_first", "bilinear"), (1, 1, 2, 2))


def case_convolutions_and_pools():
    check(lambda: layers.Conv1D(2, 2, padding="causal", dilation_rate=2), (1, 4, 2))
    check(lambda: layers.DepthwiseConv2D(2, depth_multiplier=2, activation="relu"), (1, 3, 2, 2))
    check(lambda: layers.SeparableConv2D(2, 2, 2, "same"), (1, 3, 3, 2))
    check(lambda: layers.Conv2DTranspose(1, 3, 2, "same", output_padding=(1, 0)), (1, 2, 2, 1))
    check(lambda: layers.Conv2DTranspose(1, 2, dilation_rate=2), (1, 2, 2, 1))
    check(layers.MaxPool2D, (1, 4, 2, 2))
    check(layers.GlobalMaxPool1D, (2, 3, 2))
    check(lambda: layers.GlobalAvgPool2D("channels_first"), (2, 3, 2, 2))
    check(layers.GlobalMaxPooling3D, (1, 2, 2, 2, 2))


def case_normalization_and_noise():
    check(layers.LayerNormalization, (2, 3))
    check(lambda: layers.LayerNormalization([1, 2], center=False), (2, 2, 2))
    check(layers.BatchNormalization, (3, 2), training=True)
    check(lambda: layers.SpatialDropout1D(0.5, seed=2), (2, 2, 3), training=True)
    check(lambda: layers.SpatialDropout2D(0.5, seed=2), (1, 2, 1, 4), training=True)
    check(lambda: layers.GaussianNoise(0.5), (2, 2), training=True)
    check(lambda: layers.GaussianDropout(0.5), (2, 2), training=True)
    check(lambda: layers.AlphaDropout(0.5, seed=1), (2, 3), training=True)
    check(lambda: layers.Dropout(0.5), (2, 2))


def case_merging():
    for kind in (layers.Add, layers.Multiply, layers.Average, layers.Maximum, layers.Minimum):
        check(kind, (2, 2), (2, 2), (2, 1))
    check(layers.Subtract, (2, 3, 2), (2, 2))
    check(lambda: layers.Concatenate(1), (1, 1, 2), (1, 2, 2))
    check(lambda: layers.Dot(1, normalize=True), (2, 3), (2, 3))
    check(lambda: layers.Dot((1, 2)), (1, 2, 3), (1, 4, 2))
    check(lambda: layers.Dot(-1), (2, 2, 3), (2, 3))
    check(lambda: layers.Attention(True, causal=True), (1, 3, 2), (1, 3, 2))
    check(layers.AdditiveAttention, (1, 2, 2), (1, 3, 2), (1, 3, 2))
    x = tf.zeros([2, 3])
    print(layers.concatenate([x, x], 0).name, layers.add([x, x], name="sum").name)
    raises("one input", lambda: layers.Add()([x]), "at least 2")
    raises("shapes", lambda: layers.Add()([x, tf.zeros([2, 2])]), "broadcast")
    raises("concat", lambda: layers.concatenate([x, tf.zeros([3, 2])]), "matching shapes")


def case_wrappers():
    check(lambda: layers.Lambda(lambda x, k: x * k, arguments={"k": 2.0}), (1, 2))
    check(lambda: layers.TimeDistributed(layers.Dense(2)), (2, 2, 3))
    check(lambda: layers.TimeDistributed(layers.Conv1D(1, 2)), (1, 2, 3, 2))
    print(layers.Lambda(abs, output_shape=(3,)).compute_output_shape((None, 3)).as_list())


def case_recurrent_layers():
    check(lambda: layers.SimpleRNN(2, return_sequences=True, go_backwards=True), (2, 3, 2))
    check(lambda: layers.GRU(2, unroll=True), (2, 3, 2))
    check(lambda: layers.GRU(2, reset_after=True, recurrent_activation="sigmoid"), (2, 3, 2))
    check(lambda: layers.LSTM(2, return_state=True, dropout=0.5, recurrent_dropout=0.5), (2, 3, 2))
    check(lambda: layers.RNN([layers.GRUCell(2), layers.LSTMCell(3)], return_state=True), (1, 2, 2))


def case_bidirectional_layers():
    check(lambda: layers.Bidirectional(layers.GRU(1, return_sequences=True, return_state=True)), (2, 3, 2))
    check(lambda: layers.Bidirectional(layers.SimpleRNN(2), "ave"), (2, 3, 2))


def case_masks_pass_from_layer_to_layer():
    words = tf.constant([[1, 2, 0, 0], [3, 0, 1, 0]])
    vectors = layers.Dense(2)(layers.Embedding(4, 2, mask_zero=True, weights=[data(4, 2)])(words))
    outputs = [
        layers.LSTM(2, return_sequences=True)(vectors),
        layers.Bidirectional(layers.GRU(1, return_sequences=True))(vectors),
        layers.GlobalAveragePooling1D()(layers.TimeDistributed(layers.Dense(1))(vectors)),
        layers.SimpleRNN(1)(layers.Masking(1.0)(tf.cast(words[..., None], tf.float32))),
        layers.GRU(2)(vectors, initial_state=tf.ones([2, 2])),
    ]
    K.batch_set_value([(v, data(*v.shape.as_list())) for v in tf.trainable_variables()[1:]])
    for y in K.get_session().run(outputs):
        show("output", y)


def case_cells_go_between_keras_and_tf_nn():
    x = tf.constant(data(2, 3, 2))
    ours, _ = tf.nn.dynamic_rnn(layers.LSTMCell(2), x, dtype=tf.float32)
    theirs = layers.RNN(tf.nn.rnn_cell.GRUCell(2))(x)
    with tf.Session() as sess:
        for v in tf.global_variables():
            v.load(data(*v.shape.as_list()))
        show("dynamic_rnn", sess.run(ours))
        show("RNN", sess.run(theirs))


def case_stateful_layers_keep_their_state():
    layer = layers.SimpleRNN(2, stateful=True, kernel_initializer="ones", recurrent_initializer="identity")
    y = layer(tf.constant(data(1, 2, 1)) * 0.1)
    for reset in (False, True, False):
        show("output", K.get_session().run([y, layer.updates])[0])
        if reset:
            layer.reset_states()
    raises(
        "batch", lambda: layers.GRU(1, stateful=True)(tf.placeholder(tf.float32, [None, 1, 1])), "batch size"
    )


def case_seeded_default_weights():
    tf.set_random_seed(5)
    x = layers.Embedding(3, 2)(tf.constant([[1, 2]]))
    x = layers.Dense(2, kernel_initializer="he_normal", bias_initializer="normal")(x)
    layers.LSTM(1)(layers.BatchNormalization()(layers.Conv1D(2, 1)(x)))
    for variable, value in zip(tf.global_variables(), K.batch_get_value(tf.global_variables())):
        show(variable.name, value)
    print(tf.get_collection(tf.GraphKeys.UPDATE_OPS), K.learning_phase().name)


def case_regularizers_and_constraints():
    w = tf.constant(data(3, 2))
    rules = keras.constraints
    functions = [keras.regularizers.get("l1"), keras.regularizers.l2(0.5), keras.regularizers.l1_l2()]
    functions += [rules.max_norm(1), rules.get("non_neg"), rules.UnitNorm(1), rules.MinMaxNorm(2, 3, 0.5)]
    for function in functions:
        show(type(function).__name__, K.eval(function(w)))
    print(rules.serialize(rules.max_norm(1)), keras.initializers.serialize(keras.initializers.get("uniform")))
    layer = layers.Dense(1, kernel_initializer="ones", kernel_regularizer="l2", activity_regularizer="l1")
    layer(w)
    print(names(layer.losses), len(layer.get_losses_for(None)), len(layer.get_losses_for(w)))
    print(tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES))


def case_losses():
    truth, logits = np.eye(3, dtype="float32")[:2], tf.constant(data(2, 3))
    scores = tf.abs(logits) / 3
    functions = (
        "mse mae mape msle hinge squared_hinge categorical_hinge poisson logcosh kld cosine_similarity"
    )
    for name in functions.split() + ["binary_crossentropy", "categorical_crossentropy"]:
        show(name, K.eval(keras.losses.get(name)(tf.constant(truth), scores)))
    show("softmax", K.eval(keras.losses.sparse_categorical_crossentropy([[0], [2]], tf.nn.softmax(logits))))
    for loss in (
        keras.losses.BinaryCrossentropy(True, 0.1),
        keras.losses.CategoricalCrossentropy(label_smoothing=0.2, reduction="none"),
        keras.losses.Huber(0.5),
        keras.losses.MeanSquaredError(reduction="sum"),
    ):
        show(loss.name, K.eval(loss(tf.constant(truth), scores, [[1.0], [2.0]])))


def case_backend():
    x, cube = K.constant(data(2, 3)), K.variable(data(2, 3, 2))
    np.random.seed(0)
    for y in (
        K.dot(x, cube),
        K.batch_dot(x, cube, axes=1),
        K.mean(x > 0, axis=1, keepdims=True),
        K.std(x),
        K.sqrt(x),
        K.clip(x, 0, None),
        K.switch(x[:, 0] > 1, x, -x),
        K.repeat_elements(x, 2, 0),
        K.batch_flatten(cube),
        K.bias_add(cube, x[0], "channels_first"),
        K.in_train_phase(x, -x),
        K.random_normal([2]),
        K.zeros([2]),
    ):
        show("value", K.eval(y))
    print(K.int_shape(cube), K.ndim(x), K.dtype(cube), K.count_params(cube), K.is_sparse(x), K.floatx())
    fed, total = K.placeholder(ndim=1), K.variable(0.0)
    step = K.function([fed, K.learning_phase()], [K.in_train_phase(fed, -fed)], [(total, total + K.sum(fed))])
    print([step([np.ones(2), phase])[0].tolist() for phase in (0, 1)], K.get_value(total))
    K.set_learning_phase(1)
    print(layers.Dropout(0.5)(x).name)
    K.clear_session()
    print(layers.Dropout(0.5).name, K.learning_phase().name)


def case_sparse_inputs():
    x = tf.SparseTensor([[0, 1], [1, 2]], [2.0, 3.0], [2, 3])
    y = layers.Dense(2, kernel_initializer="ones")(x)
    print(K.is_sparse(keras.Input([3], sparse=True)), K.is_sparse(K.placeholder([2, 2], sparse=True)))
    for value in K.get_session().run([y, K.to_dense(x), K.dot(x, tf.ones([3, 1]))]):
        show("value", value)


def case_arrays():
    pad = keras.preprocessing.sequence.pad_sequences
    show("pre", pad([[1, 2, 3], [4], []]))
    show("post", pad([[1, 2, 3], [4]], 2, "float32", "post", "post", -1))
    show("vectors", pad([[[1, 2]], [[3, 4], [5, 6]]]))
    raises("side", lambda: pad([[1]], padding="middle"), "not understood")
    raises("flat", lambda: pad([1, 2]), "iterables")
    show("labels", keras.utils.to_categorical([[0], [2]]))
    show("scalar", keras.utils.to_categorical(1, 3, "int32"))
    show("normalized", keras.utils.normalize(np.array([[3.0, 4.0], [0.0, 0.0]])))
