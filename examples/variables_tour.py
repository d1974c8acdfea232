"""A walk through naming, sharing, collections and creators. An ordinary TensorFlow 1 script.

evergraph run examples/variables_tour.py
"""

import tensorflow as tf


def names(variables):
    return ", ".join(variable.op.name for variable in variables)


def dense(x, units):
    with tf.variable_scope(None, default_name="dense"):
        kernel = tf.get_variable("kernel", [x.shape[-1], units], initializer=tf.ones_initializer())
        return tf.matmul(x, kernel)


def model(x):
    return dense(dense(x, 3), 1)


def naming():
    """tf.Variable follows name scopes and takes a suffix; tf.get_variable follows only variable scopes."""
    with tf.name_scope("tower"), tf.variable_scope("net"):
        print("Variable:", names([tf.Variable(0.0, name="v"), tf.Variable(0.0, name="v")]))
        print("get_variable:", names([tf.get_variable("w", [2])]))


def sharing():
    """A second pass over a scope is refused, unless the scope reuses."""
    with tf.variable_scope("net"):
        train = model(tf.ones([1, 2]))
    try:
        with tf.variable_scope("net"):
            model(tf.ones([1, 2]))
    except ValueError as error:
        print("without reuse:", str(error).split(",")[0])
    with tf.variable_scope("net", reuse=True):
        test = model(tf.ones([1, 2]))
    print("two towers, one set of weights:", names(tf.global_variables()))

    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(tf.global_variables()[-1].assign([[1.0], [2.0], [4.0]]))
        print("both see a write:", [value.item() for value in sess.run([train, test])])

    critic = tf.make_template("critic", model)
    critic(train)
    critic(test)
    print("a template shares by itself:", names(critic.variables))


def collections():
    """Each collection has its own rule for joining."""
    tf.get_variable("weights", [2])
    tf.get_variable("mean", [2], trainable=False, collections=["variables", tf.GraphKeys.MODEL_VARIABLES])
    tf.get_local_variable("seen", [])
    tf.train.get_or_create_global_step()
    print("global:", names(tf.global_variables()))
    print("trainable:", names(tf.trainable_variables()))
    print("model:", names(tf.model_variables()))
    print("local:", names(tf.local_variables()))


def creators():
    """Getters see every request; creators, innermost first, see only those that make a variable."""

    def logged(getter, name, **keywords):
        print("getter:", name)
        return getter(name, **keywords)

    def frozen(next_creator, **keywords):
        print("inner creator: trainable is", keywords["trainable"])
        return next_creator(**dict(keywords, trainable=False))

    def audited(next_creator, **keywords):
        print("outer creator: trainable is", keywords["trainable"])
        return next_creator(**keywords)

    with tf.variable_creator_scope(audited), tf.variable_creator_scope(frozen):
        for _ in range(2):
            with tf.variable_scope("net", custom_getter=logged, reuse=tf.AUTO_REUSE):
                tf.get_variable("w", [2])


if __name__ == "__main__":
    for stop in (naming, sharing, collections, creators):
        print("#", stop.__name__)
        with tf.Graph().as_default():
            stop()
