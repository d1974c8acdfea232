"""Eager training programs as tutorials wrote them, with their checkpoints and summaries."""

import glob

import numpy as np
import tensorflow as tf
from probe import names, raises, show

tfe, summary = tf.contrib.eager, tf.contrib.summary


def start():
    tf.enable_eager_execution()
    tf.set_random_seed(7)
    return np.random.RandomState(0)


def case_linear_regression():
    start()
    x = tf.random_normal([20])
    y = 3 * x + 2
    w, b = tfe.Variable(0.0), tfe.Variable(0.0)
    rate = tf.train.exponential_decay(0.2, tf.train.get_or_create_global_step(), 2, 0.5)
    optimizer = tf.train.GradientDescentOptimizer(rate)
    gradients = tfe.implicit_gradients(lambda x, y: tf.reduce_mean(tf.square(w * x + b - y)))
    for _ in range(5):
        optimizer.apply_gradients(gradients(x, y), tf.train.get_global_step())
    show("fit", [w.numpy(), b.numpy()])
    slope = tfe.gradients_function(lambda a, b: a * a * b)
    print(*slope(3.0, 2.0), *tfe.gradients_function(lambda a: slope(a, 2.0)[0])(3.0))


def case_convolutional_network():
    random = start()

    class Net(tfe.Network):
        def __init__(self):
            super().__init__()
            self.conv = self.track_layer(tf.layers.Conv2D(4, 3, activation=tf.nn.relu))
            self.norm = self.track_layer(tf.layers.BatchNormalization())
            self.drop = self.track_layer(tf.layers.Dropout(0.2))
            self.head = self.track_layer(tf.layers.Dense(3))

        def call(self, x, training):
            x = tf.layers.max_pooling2d(self.norm(self.conv(x), training=training), 2, 2)
            return self.head(self.drop(tf.layers.flatten(x), training=training))

    data = random.rand(8, 6, 6, 1).astype(np.float32), random.randint(3, size=8)
    dataset = tf.data.Dataset.from_tensor_slices(data).map(lambda x, y: (x - 0.5, y)).batch(4)
    net, optimizer = Net(), tf.train.MomentumOptimizer(0.1, 0.9)
    for _ in range(2):
        mean, accuracy = tfe.metrics.Mean("loss"), tfe.metrics.Accuracy()
        for x, y in tfe.Iterator(dataset):
            with tf.GradientTape() as tape:
                logits = net(x, training=True)
                loss = tf.losses.sparse_softmax_cross_entropy(y, logits)
            optimizer.apply_gradients(zip(tape.gradient(loss, net.variables), net.variables))
            mean(loss)
            accuracy(tf.argmax(logits, 1), y)
        show("epoch", [mean.result().numpy(), accuracy.result().numpy()])
    print(sorted(names(net.variables)))
    show("moving mean", net.norm.moving_mean.numpy())


def case_recurrent_language_model():
    random = start()
    table = tf.get_variable("table", [6, 3])
    cell = tf.nn.rnn_cell.MultiRNNCell([tf.nn.rnn_cell.BasicLSTMCell(4), tf.nn.rnn_cell.GRUCell(6)])
    words, optimizer = random.randint(6, size=[2, 5]), tf.train.AdagradOptimizer(0.5)

    def loss():
        inputs = tf.nn.embedding_lookup(table, words[:, :-1])
        logits, _ = tf.nn.dynamic_rnn(cell, inputs, [4, 2], dtype=tf.float32)
        return tf.losses.sparse_softmax_cross_entropy(words[:, 1:], logits)

    for _ in range(3):
        grads, variables = zip(*optimizer.compute_gradients(loss))
        optimizer.apply_gradients(zip(tf.clip_by_global_norm(grads, 1.0)[0], variables))
        show("loss", loss().numpy())
    outputs, _ = tf.nn.static_rnn(cell, [tf.ones([1, 3])] * 2, dtype=tf.float32)
    show("static", outputs[-1].numpy())


def case_every_optimizer_dense_and_sparse():
    start()
    for name in "GradientDescent Adam Adagrad Adadelta RMSProp Ftrl ProximalAdagrad".split():
        v, optimizer = tf.Variable([[1.0], [2.0]], name="v"), getattr(tf.train, name + "Optimizer")(0.1)
        optimizer.minimize(lambda: v * v)
        optimizer.minimize(lambda: tf.gather(v, [1, 1]))
        show(name, v.numpy())
        print(len(optimizer.variables()))
    average = tf.train.ExponentialMovingAverage(0.5)
    average.apply([v])
    v.assign_add([[1.0], [1.0]])
    average.apply([v])
    show("average", average.average(v).numpy())


def case_checkpoints_reach_variables_that_are_made_later():
    start()

    def make():
        return tf.train.Checkpoint(layer=tf.layers.Dense(1), optimizer=tf.train.AdamOptimizer(0.1))

    def train(root):
        root.optimizer.minimize(lambda: tf.square(root.layer(tf.ones([1, 2]))))
        return root.layer.kernel.numpy()

    first, second = make(), make()
    train(first)
    print(first.save("run/ckpt"))
    status = second.restore(tf.train.latest_checkpoint("run"))
    raises("not yet", status.assert_consumed)
    show("resumed", [train(first), train(second)])
    manager = tf.train.CheckpointManager(second, "run", 1)
    print(manager.save(), manager.save(), manager.checkpoints)
    wrong = tf.train.Checkpoint(layer=tf.train.Checkpoint(kernel=tf.Variable([1.0])))
    raises("shape", lambda: wrong.restore(manager.latest_checkpoint))


def case_saver_by_names():
    start()
    v = tfe.Variable([1.0, 2.0], name="v")
    saver = tfe.Saver([v])
    path = saver.save("./model", tfe.Variable(3))
    v.assign([0.0, 0.0])
    saver.restore(path)
    with tfe.restore_variables_on_create(path):
        print(path, v.numpy(), tfe.Variable([5.0, 5.0], name="v").numpy())
        raises("unknown", lambda: tfe.Variable(1.0, name="other"))


def show_events(folder):
    (path,) = glob.glob(folder + "/events.out.tfevents.*.v2")
    for event in tf.train.summary_iterator(path):
        values = [(v.tag, v.WhichOneof("value"), v.simple_value) for v in event.summary.value]
        print(event.step, event.WhichOneof("what"), values)


def write_summaries(x):
    summary.scalar("x", x)
    with tf.name_scope("scope"):
        summary.histogram("spread", [x, x], family="family")
    summary.image("picture", tf.ones([1, 2, 2, 1]))
    summary.audio("sound", tf.zeros([1, 4]), 8000, 1)
    summary.generic("raw", [1, 2], step=77)


def case_summaries_eagerly():
    start()
    step, writer = tf.train.get_or_create_global_step(), summary.create_file_writer("logs")
    with writer.as_default():
        summary.scalar("unrecorded", 1.0)
        with summary.record_summaries_every_n_global_steps(2):
            for x in (1.0, 2.0, 3.0):
                write_summaries(x)
                step.assign_add(1)
        summary.import_event(tf.Event(step=9, summary=tf.Summary()).SerializeToString())
    writer.close()
    show_events("logs")


def case_summaries_and_metrics_in_a_graph():
    step, x = tf.train.get_or_create_global_step(), tf.placeholder(tf.float32, [])
    writer, mean = summary.create_file_writer("logs"), tfe.metrics.Mean()
    with writer.as_default(), summary.record_summaries_every_n_global_steps(2), tf.Session() as sess:
        write_summaries(x)
        update = mean(x)
        sess.run([step.initializer, mean.init_variables()])
        summary.initialize(tf.Graph())
        for value in (1.0, 2.0, 4.0):
            print([bool(sess.run(op, {x: value})) for op in summary.all_summary_ops()])
            sess.run([update, step.assign_add(1)], {x: value})
        show("mean", sess.run(mean.result(write_summary=False)))
        sess.run(summary.import_event(tf.Event(step=9, summary=tf.Summary()).SerializeToString()))
        sess.run(writer.close())
    show_events("logs")


def case_lookup_tables():
    start()
    with open("words.txt", "w") as file:
        file.write("a\nb\n")
    words = tf.constant(["b", "c"])
    pairs = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["b"], [7]), -1)
    from_file = tf.contrib.lookup.index_table_from_file("words.txt", num_oov_buckets=1)
    changing = tf.contrib.lookup.MutableHashTable(tf.string, tf.int64, -1)
    changing.insert(["c"], tf.constant([3], tf.int64))
    for table in (pairs, from_file, changing):
        (mapped,) = tf.data.Dataset.from_tensors(words).map(table.lookup)
        print(table.lookup(words), mapped, tf.function(table.lookup)(words))


def case_keras_model_with_a_tape():
    start()
    layers = [tf.keras.layers.Dense(3, input_shape=[2]), tf.keras.layers.Softmax()]
    model, optimizer = tf.keras.Sequential(layers), tf.train.RMSPropOptimizer(0.1)
    for _ in range(2):
        with tf.GradientTape() as tape:
            loss = tf.keras.losses.sparse_categorical_crossentropy([1], model(tf.ones([1, 2])))
        optimizer.apply_gradients(zip(tape.gradient(loss, model.variables), model.variables))
        show("loss", loss.numpy())
