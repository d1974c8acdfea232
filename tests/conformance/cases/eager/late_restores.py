"""What Checkpoint.restore does for variables that are made or attached after it."""

import numpy as np
import tensorflow as tf
from probe import data, show


def saved(**members):
    tf.enable_eager_execution()
    root = tf.train.Checkpoint()
    for name, make in members.items():
        setattr(root, name, make())
    return root.save("./ckpt")


def restoring(path, **members):
    root = tf.train.Checkpoint()
    for name, member in members.items():
        setattr(root, name, member)
    root.restore(path)
    return root


def case_variable_used_before_it_is_attached():
    root = restoring(saved(v=lambda: tf.Variable(7.0), w=lambda: tf.Variable(8.0)))
    v = tf.Variable(0.0)
    v.assign_add(1.0)
    root.v = v
    show("attached", v.numpy())
    v.assign_add(1.0)
    root.w = tf.Variable(0.0)
    show("later", [root.w.numpy(), v.numpy()])


def case_variable_older_than_the_restore():
    path = saved(v=lambda: tf.Variable(7.0))
    v = tf.Variable(0.0)
    v.numpy()
    root = restoring(path, v=None)
    root.v = v
    show("attached", v.numpy())


def case_used_variables_put_into_lists_and_dicts():
    path = saved(items=lambda: [tf.Variable(1.0), tf.Variable(2.0)], named=lambda: {"a": tf.Variable(3.0)})
    root = restoring(path, items=[], named={})
    made = [tf.Variable(0.0) for _ in range(3)]
    show("before", [each.numpy() for each in made])
    root.items.append(made[0])
    show("one", [each.numpy() for each in made])
    root.items.append(made[1])
    root.named["a"] = made[2]
    show("all", [each.numpy() for each in made])


def built_layer(value):
    layer = tf.keras.layers.Dense(1, kernel_initializer=tf.constant_initializer(value))
    layer(tf.ones([1, 2]))
    return layer


def case_layer_called_before_it_is_attached():
    root = restoring(saved(layer=lambda: built_layer(2.0)))
    root.layer = built_layer(0.0)
    show("output", root.layer(tf.ones([1, 2])).numpy())


def case_traced_function_sees_a_late_restore():
    root = restoring(saved(v=lambda: tf.Variable(7.0, trainable=False)))
    v = tf.Variable(0.0, trainable=False)
    doubled = tf.function(lambda: 2 * v)
    show("before", doubled().numpy())
    root.v = v
    show("after", doubled().numpy())


def case_variables_made_inside_a_function():
    root = restoring(saved(layer=lambda: built_layer(2.0)), layer=tf.keras.layers.Dense(1))
    show("output", tf.function(lambda x: root.layer(x))(tf.ones([1, 2])).numpy())


def case_optimizer_attached_after_it_has_stepped():
    def stepped(optimizer, weight, count):
        for _ in range(count):
            optimizer.minimize(lambda: weight * weight, var_list=[weight])
        return optimizer

    tf.enable_eager_execution()
    weight = tf.Variable(3.0)
    path = saved(weight=lambda: weight, optimizer=lambda: stepped(tf.train.AdamOptimizer(0.1), weight, 3))
    other = tf.Variable(1.0)
    optimizer = stepped(tf.train.AdamOptimizer(0.1), other, 1)
    root = restoring(path, weight=other)
    root.optimizer = optimizer
    show("state", [each.numpy() for each in [other, *optimizer.variables()]])


def case_later_restore_wins():
    first = saved(v=lambda: tf.Variable(1.0))
    second = tf.train.Checkpoint(v=tf.Variable(2.0)).save("./second")
    holder = tf.train.Checkpoint()
    outer = tf.train.Checkpoint(inner=tf.train.Checkpoint(v=tf.Variable(3.0))).save("./outer")
    holder.restore(first)
    tf.train.Checkpoint(inner=holder).restore(outer)
    holder.restore(second)
    holder.v = tf.Variable(0.0)
    show("v", holder.v.numpy())


def case_complete_restore_is_not_undone_by_an_earlier_one():
    path = saved(layer=lambda: built_layer(2.0))
    newer = tf.train.Checkpoint(layer=built_layer(5.0)).save("./newer")
    layer = tf.keras.layers.Dense(1)
    restoring(path, layer=layer)
    layer.build([None, 2])
    restoring(newer, layer=layer)
    show("kernel", layer.kernel.numpy())


def saver_checkpoint():
    with tf.Graph().as_default(), tf.Session() as sess:
        tf.Variable(data(2, 1), name="head/kernel")
        tf.Variable([0.5], name="head/bias")
        sess.run(tf.global_variables_initializer())
        return tf.train.Saver().save(sess, "./named")


def case_checkpoint_by_names_reaches_later_variables():
    path = saver_checkpoint()
    tf.enable_eager_execution()
    root = restoring(path, layer=tf.keras.layers.Dense(1, name="head"))
    show("output", root.layer(tf.ones([1, 2])).numpy())


def case_checkpoint_by_names_leaves_unknown_variables():
    path = saver_checkpoint()
    tf.enable_eager_execution()
    root = restoring(path, bias=tf.Variable([0.0], name="head/bias"), extra=tf.Variable(4.0, name="extra"))
    show("values", np.append(root.bias.numpy(), root.extra.numpy()))


def case_loss_scale_is_part_of_its_optimizer():
    tf.enable_eager_execution()
    scale = tf.train.experimental.DynamicLossScale(4.0, increment_period=1)
    optimizer = tf.train.experimental.MixedPrecisionLossScaleOptimizer(tf.train.AdamOptimizer(), scale)
    weight = tf.Variable(1.0)
    optimizer.minimize(lambda: weight * weight, var_list=[weight])
    path = tf.train.Checkpoint(optimizer=optimizer, weight=weight).save("./ckpt")
    print(*(key for key, _ in tf.train.list_variables(path)), sep="\n")
    fresh = tf.train.experimental.DynamicLossScale(4.0)
    restoring(path, optimizer=tf.train.experimental.MixedPrecisionLossScaleOptimizer(tf.train.AdamOptimizer(), fresh))
    show("scale", fresh().numpy())


def case_iterator_is_saved_with_its_owner():
    tf.enable_eager_execution()
    root = tf.train.Checkpoint()
    root.iterator = iter(tf.data.Dataset.range(5))
    next(root.iterator)
    path = root.save("./ckpt")
    next(root.iterator)
    root.restore(path).assert_consumed()
    late = restoring(path, step=tf.Variable(0))
    late.iterator = iter(tf.data.Dataset.range(5))
    print(int(next(root.iterator)), int(next(late.iterator)))


def case_iterator_is_saved_in_a_graph():
    iterator = tf.data.Dataset.range(5).make_one_shot_iterator()
    number, root, sess = iterator.get_next(), tf.train.Checkpoint(iterator=iterator), tf.Session()
    sess.run(number)
    path = root.save("./ckpt", sess)
    sess.run(number)
    root.restore(path).run_restore_ops(sess)
    print(sess.run(number))


def case_weights_are_loaded_into_a_model_that_is_not_built():
    tf.enable_eager_execution()
    first, second = (tf.keras.Sequential([tf.keras.layers.Dense(2), tf.keras.layers.Dense(1)]) for _ in "12")
    wanted = first(tf.ones([1, 2]))
    first.save_weights("./weights")
    second.load_weights("./weights")
    print(np.allclose(second(tf.ones([1, 2])), wanted))


def filled_table():
    table = tf.lookup.experimental.DenseHashTable(tf.int64, tf.int64, -1, empty_key=0, deleted_key=-2)
    return table, table.insert(np.int64([3]), np.int64([4]))


def case_table_counts_as_consumed():
    path = saved(table=lambda: filled_table()[0])
    root = tf.train.Checkpoint(table=filled_table()[0])
    root.table.insert(np.int64([3]), np.int64([5]))
    root.restore(path).assert_nontrivial_match().assert_consumed()
    show("value", root.table.lookup(np.int64([3])).numpy())


def case_table_counts_as_consumed_in_a_graph():
    table, insert = filled_table()
    root, first, second = tf.train.Checkpoint(table=table), tf.Session(), tf.Session()
    first.run(insert)
    root.restore(root.save("./ckpt", first)).assert_consumed().run_restore_ops(second)
    show("value", second.run(table.lookup(np.int64([3]))))
