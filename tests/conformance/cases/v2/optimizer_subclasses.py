"""Optimizers that libraries derive from tf.keras.optimizers.Optimizer."""

import tensorflow.compat.v1 as v1
import tensorflow.compat.v2 as tf
from probe import data, names, raises, show


class Heavy(tf.optimizers.Optimizer):
    def __init__(self, learning_rate=0.1, inertia=0.5, name="Heavy", **kwargs):
        super().__init__(name, **kwargs)
        self._set_hyper("learning_rate", learning_rate)
        self._set_hyper("inertia", inertia)
        self._set_hyper("decay", self._initial_decay)

    def _create_slots(self, var_list):
        for var in var_list:
            self.add_slot(var, "speed", "ones")

    def _resource_apply_dense(self, grad, var, apply_state):
        speed = self.get_slot(var, "speed")
        rate = apply_state[var.device, var.dtype.base_dtype]["lr_t"]
        return var.assign_sub(rate * speed.assign(self._get_hyper("inertia", var.dtype) * speed + grad))

    def _resource_apply_sparse(self, grad, var, indices):
        with tf.control_dependencies([self._resource_scatter_update(self.get_slot(var, "speed"), indices, grad)]):
            return self._resource_scatter_add(var, indices, -self._decayed_lr(var.dtype) * grad * grad)

    def get_config(self):
        return dict(super().get_config(), **{key: self._serialize_hyperparameter(key) for key in ("learning_rate", "inertia")})


def model():
    dense, table = tf.Variable(data(2), name="dense", constraint=tf.abs), tf.Variable(data(3, seed=1), name="table")
    return [dense, table], lambda: tf.reduce_sum(dense**2) + tf.reduce_sum(tf.gather(table, [0, 2, 0]) ** 2)


def case_in_a_graph():
    variables, loss = model()
    optimizer = Heavy(decay=0.5, clipnorm=2.0)
    steps = [optimizer.minimize(loss, lambda: variables), *optimizer.get_updates(loss(), variables)]
    print(names(v1.global_variables()), names(optimizer.weights), optimizer.get_slot_names(), type(steps[0]).__name__)
    with v1.Session() as session:
        session.run(v1.global_variables_initializer())
        for step in steps * 2:
            session.run(step)
        for value in session.run(variables + optimizer.variables()):
            show("value", value)


def case_eagerly():
    tf.enable_v2_behavior()
    variables, loss = model()
    optimizer = Heavy(inertia=lambda: 0.25)
    print(int(optimizer.minimize(loss, variables)))
    optimizer.lr = 0.5
    tf.function(lambda: optimizer.minimize(loss, variables) and None)()
    print(sorted((key, str(value)) for key, value in Heavy.from_config(optimizer.get_config()).get_config().items()))
    checkpoint = tf.train.Checkpoint(optimizer=optimizer, dense=variables[0], table=variables[1])
    path = checkpoint.write("./saved")
    print([key for key, _ in tf.train.list_variables(path)])
    optimizer.set_weights([value * 0 for value in optimizer.get_weights()])
    print(int(optimizer.iterations))
    checkpoint.restore(path)
    for value in [each.numpy() for each in variables] + optimizer.get_weights():
        show("value", value)


def case_mirrored():
    strategy = tf.distribute.MirroredStrategy(["/cpu:0", "/cpu:1"])
    with strategy.scope(), v1.Session(config=v1.ConfigProto(device_count={"CPU": 2})) as session:
        weight, optimizer = tf.Variable(data(2)), Heavy()
        step = strategy.experimental_run_v2(lambda: optimizer.minimize(lambda: weight * weight, [weight]))
        session.run(v1.global_variables_initializer())
        session.run(strategy.experimental_local_results(step))
        show("copies", session.run(strategy.experimental_local_results(weight)))
        show("steps", session.run(strategy.experimental_local_results(optimizer.iterations)))


def case_refusals():
    variables, _ = model()
    raises("keyword", lambda: Heavy(momentum=1), "Unexpected keyword")
    raises("negative", lambda: Heavy(clipnorm=-1))
    raises("no gradients", lambda: Heavy().apply_gradients([(None, variables[0])]), "No gradients provided")
    raises("unused", lambda: Heavy().get_gradients(variables[0] * 2, variables), "`None` for gradient")
    raises("attribute", lambda: Heavy().momentum)
    optimizer = Heavy()
    optimizer.iterations = variables[0]
    raises("step", lambda: setattr(optimizer, "iterations", variables[1]))
    raises("weights", lambda: optimizer.set_weights([]))
