"""Subclasses that override private steps, as published optimizers and layers do."""

import tensorflow as tf
from probe import data, show


def stepped(optimizer, use_resource=False):
    table = tf.Variable(data(3, 2), use_resource=use_resource)
    dense = tf.Variable(data(2), use_resource=use_resource)
    step = optimizer.minimize(tf.reduce_sum(tf.gather(table, [0, 0, 2]) ** 2) + tf.reduce_sum(dense**2))
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    for _ in range(2):
        sess.run(step)
    show("table", sess.run(table))
    show("dense", sess.run(dense))


def case_adam_with_its_own_sparse_step():
    class Signed(tf.train.AdamOptimizer):
        def _apply_sparse_shared(self, grad, var, indices, scatter_add):
            m = scatter_add(self.get_slot(var, "m"), indices, grad)
            return tf.group(tf.assign_sub(var, self._lr_t * tf.sign(m)))

    for use_resource in (False, True):
        stepped(Signed(0.1), use_resource)


def case_rate_tensor_replaced_after_prepare():
    for base, name in [
        (tf.train.AdamOptimizer, "_lr_t"),
        (tf.train.AdadeltaOptimizer, "_lr_t"),
        (tf.contrib.opt.AddSignOptimizer, "_lr_t"),
        (tf.contrib.opt.NadamOptimizer, "_lr_t"),
        (tf.train.RMSPropOptimizer, "_learning_rate_tensor"),
        (tf.train.AdagradOptimizer, "_learning_rate_tensor"),
    ]:

        def prepare(self, base=base, name=name):
            base._prepare(self)
            setattr(self, name, 30 * getattr(self, name))

        stepped(type("Faster", (base,), {"_prepare": prepare})(0.01))


def case_batch_normalization_with_its_own_moments():
    class Uncentered(tf.layers.BatchNormalization):
        def _moments(self, inputs, reduction_axes, keep_dims):
            mean, variance = super()._moments(inputs, reduction_axes, keep_dims=keep_dims)
            return 0 * mean, variance + mean**2

    y = Uncentered(fused=False)(tf.constant(data(4, 2)), training=True)
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    show("y", sess.run(y))


def case_settings_replaced_after_construction():
    for name in ("_initial_accumulator_value", "_l2_shrinkage_regularization_strength"):
        optimizer = tf.train.FtrlOptimizer(0.1)
        setattr(optimizer, name, 0.7)
        stepped(optimizer)
