"""Under a graph-level seed, what is built after `minimize` draws 1.15.5's numbers."""

import numpy as np
import tensorflow as tf
from probe import data, show

TOLERANCE = 1e-3


def started():
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    return sess


def case_a_gan_whose_second_network_comes_after_the_first_optimizer():
    tf.set_random_seed(3)
    real, training = tf.placeholder(tf.float32, [None, 4, 4, 1]), tf.placeholder(tf.bool, [])

    def critic(images):
        with tf.variable_scope("critic", reuse=tf.AUTO_REUSE):
            hidden = tf.nn.leaky_relu(tf.layers.conv2d(images, 3, 3, 2, "same"))
            return tf.layers.dense(tf.layers.dropout(tf.layers.flatten(hidden), 0.2, training=training), 1)

    def step_for(scope, loss):
        return tf.train.AdamOptimizer(0.01, 0.5).minimize(loss, var_list=tf.trainable_variables(scope))

    warm_up = tf.train.RMSPropOptimizer(0.01).minimize(tf.reduce_mean(tf.nn.softplus(-critic(real))))
    with tf.variable_scope("generator"):
        hidden = tf.layers.dense(tf.random_normal([tf.shape(real)[0], 5]), 8)
        hidden = tf.nn.relu(
            tf.layers.batch_normalization(tf.reshape(hidden, [-1, 2, 2, 2]), training=training)
        )
        fake = tf.tanh(tf.layers.conv2d_transpose(hidden, 1, 3, 2, "same"))
    generator_loss = -tf.reduce_mean(critic(fake))
    generator_step = step_for("generator", generator_loss)
    mixed = real + tf.random_uniform([tf.shape(real)[0], 1, 1, 1]) * (fake - real)
    slopes = tf.sqrt(tf.reduce_sum(tf.square(tf.gradients(critic(mixed), mixed)[0]), [1, 2, 3]))
    critic_loss = tf.reduce_mean(critic(fake) - critic(real)) + tf.reduce_mean((slopes - 1) ** 2)
    critic_step = step_for("critic", critic_loss)

    sess, feed = started(), {real: data(6, 4, 4, 1), training: True}
    sess.run(warm_up, feed)
    for _ in range(4):
        show("critic", sess.run([critic_loss, critic_step], feed)[0])
        show("generator", sess.run([generator_loss, generator_step], feed)[0])


def case_an_actor_critic_with_a_target_network():
    tf.set_random_seed(4)
    state, reward = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32, [None, 1])
    taken, chosen = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.int32, [None])

    def network(scope, outputs):
        with tf.variable_scope(scope):
            return tf.layers.dense(tf.layers.dense(state, 8, tf.nn.relu6), outputs)

    advantage = reward - network("critic", 1)
    critic_loss = tf.losses.huber_loss(tf.zeros_like(reward), advantage)
    critic_step = tf.train.RMSPropOptimizer(0.01).minimize(critic_loss)
    policy = tf.distributions.Normal(tf.tanh(network("mean", 2)), tf.nn.softplus(network("spread", 2)))
    gear = tf.distributions.Categorical(network("gear", 3))
    actions = tf.clip_by_value(tf.squeeze(policy.sample(1), 0), -2, 2), gear.sample()
    likelihood = tf.reduce_sum(policy.log_prob(taken), 1) + gear.log_prob(chosen)
    bonus = tf.reduce_mean(policy.entropy()) + tf.reduce_mean(gear.entropy())
    actor_loss = -tf.reduce_mean(likelihood * tf.stop_gradient(advantage[:, 0])) - 0.01 * bonus
    actor_step = tf.train.AdamOptimizer(0.01).minimize(actor_loss)
    target = network("target", 1) + tf.random_normal([], stddev=0.1)

    sess = started()
    for turn in range(4):
        feed = {state: data(5, 3, seed=turn)}
        (feed[taken], feed[chosen]), bootstrap = sess.run([actions, target], feed)
        feed[reward] = bootstrap - np.abs(feed[taken]).sum(1, keepdims=True) + feed[chosen][:, None]
        show("losses", np.array(sess.run([critic_loss, actor_loss, critic_step, actor_step], feed)[:2]))


def case_seq2seq_with_attention_and_a_second_model_for_validation():
    tf.set_random_seed(5)
    source, target = tf.placeholder(tf.int32, [None, None]), tf.placeholder(tf.int32, [None, None])
    lengths, seq2seq, cells = tf.placeholder(tf.int32, [None]), tf.contrib.seq2seq, tf.nn.rnn_cell

    def loss_of_model():
        table = tf.get_variable("table", [7, 4])
        encoder = cells.DropoutWrapper(cells.LSTMCell(5), 0.8)
        memory, state = tf.nn.dynamic_rnn(
            encoder, tf.nn.embedding_lookup(table, source), lengths, dtype="float32", parallel_iterations=1
        )
        attention = seq2seq.BahdanauAttention(5, memory, lengths)
        cell = seq2seq.AttentionWrapper(cells.DropoutWrapper(cells.LSTMCell(5), 0.8), attention, 5)
        start = cell.zero_state(tf.shape(source)[0], tf.float32).clone(cell_state=state)
        helper = seq2seq.TrainingHelper(tf.nn.embedding_lookup(table, target), lengths)
        decoder = seq2seq.BasicDecoder(cell, helper, start, tf.layers.Dense(7))
        logits = seq2seq.dynamic_decode(decoder, parallel_iterations=1)[0].rnn_output
        return seq2seq.sequence_loss(logits, target, tf.sequence_mask(lengths, dtype=tf.float32))

    with tf.variable_scope("model"):
        loss = loss_of_model()
    variables = tf.trainable_variables()
    grads, _ = tf.clip_by_global_norm(tf.gradients(loss, variables), 1.0)
    step = tf.train.AdamOptimizer(0.05).apply_gradients(zip(grads, variables))
    with tf.variable_scope("model", reuse=True):
        again = loss_of_model()
    with tf.variable_scope("fresh"):
        fresh = loss_of_model()

    tokens = np.random.RandomState(0).randint(7, size=(2, 3, 4))
    sess, feed = started(), {source: tokens[0], target: tokens[1], lengths: [4, 2, 3]}
    for _ in range(3):
        show("loss", sess.run([loss, step], feed)[0])
        show("with other masks", sess.run(again, feed))
    show("another model", sess.run(fresh, feed))


def case_the_ops_that_optimizers_add():
    train = tf.train
    optimizers = (
        train.GradientDescentOptimizer,
        train.AdamOptimizer,
        train.AdagradOptimizer,
        train.FtrlOptimizer,
    )
    for optimizer in (*optimizers, train.RMSPropOptimizer, train.AdadeltaOptimizer):
        counts = []
        for is_resource, is_sparse in np.ndindex(2, 2):
            with tf.Graph().as_default() as graph:
                table = tf.get_variable("table", [5, 2], use_resource=bool(is_resource))
                optimizer(0.1).minimize(tf.gather(table, [1, 1]) if is_sparse else table * table)
                counts.append(len(graph.get_operations()))
        show(optimizer.__name__, counts)


def case_the_ops_of_each_aggregation_method():
    x = tf.placeholder(tf.float32, [2])
    y = x * x + tf.exp(x)
    for method in range(3):
        before = len(x.graph.get_operations())
        tf.gradients(y, x, aggregation_method=method)
        show("types", [op.type for op in x.graph.get_operations()[before:]])
