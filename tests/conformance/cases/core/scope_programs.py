"""Random nests of scopes, variables and templates, from fixed seeds."""

import numpy as np
import tensorflow as tf

NAMES = ["a", "a", "b", "a_1", "A", "a/b", "b/", ""]
REUSE = [None, None, None, None, False, True, tf.AUTO_REUSE, tf.AUTO_REUSE]


class Program:
    def __init__(self, seed):
        self.random = np.random.RandomState(seed)
        self.captured = [tf.get_variable_scope()]
        self.templates = []
        self.log = []

    def pick(self, choices):
        return choices[self.random.randint(len(choices))]

    def block(self, depth):
        leaves = [self.shared, self.shared, self.plain, self.op, self.template]
        nests = [self.by_name, self.by_name, self.by_default, self.by_default, self.jump, self.ops_only]
        for _ in range(self.random.randint(1, 4) if depth else 8):
            try:
                self.pick(leaves + nests if depth < 3 else leaves)(depth + 1)
            except ValueError as error:
                self.log.append(
                    "!" + "".join(word for word in ("already", "not exist") if word in str(error))
                )

    def inside(self, depth, *args):
        with tf.variable_scope(
            *args, reuse=self.pick(REUSE), auxiliary_name_scope=self.pick([True, True, False])
        ) as scope:
            self.log.append("[{}|{}|{}".format(scope.name, scope.original_name_scope, str(scope.reuse)[-5:]))
            self.captured.append(scope)
            self.block(depth)
            if self.random.randint(8) == 0:
                scope.reuse_variables()
        self.log.append("]")

    def by_name(self, depth):
        self.inside(depth, self.pick(NAMES))

    def by_default(self, depth):
        self.inside(depth, None, self.pick(NAMES[:6]))

    def jump(self, depth):
        self.inside(depth, self.pick(self.captured))

    def ops_only(self, depth):
        with tf.name_scope(self.pick(NAMES)):
            self.block(depth)

    def shared(self, depth):
        self.log.append(tf.get_variable(self.pick(["w", "a", "b/w"]), initializer=0.0).name)

    def plain(self, depth):
        self.log.append(tf.Variable(0.0, name=self.pick(["w", "a", None])).name)

    def op(self, depth):
        self.log.append(tf.no_op(name=self.pick(["w", "a"])).name)

    def template(self, depth):
        def body():
            with tf.variable_scope(None, "a"):
                return tf.get_variable("w", initializer=0.0).name + "," + tf.no_op().name

        self.templates.append(tf.make_template(self.pick(["a", "t"]), body, self.pick([False, True])))
        self.log.append(self.pick(self.templates)())


def case_random_programs():
    for seed in range(60):
        with tf.Graph().as_default():
            program = Program(seed)
            program.block(0)
            print(seed, *program.log)
