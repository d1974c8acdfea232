"""Builds the random graph for a seed. No choice depends on what the library under test returns."""

import numpy as np
import tensorflow as tf

from tests.fuzz.layers import LAYERS, WIDTH

MAX_DEPTH = 3


class RandomGraph:
    """A graph from two inputs, a matrix variable and a vector variable to `result`."""

    def __init__(self, seed):
        self._random = np.random.RandomState(seed)
        self.dtype = "float32" if self.chance(0.25) else "float64"
        self.has_loop = self.has_slope = False
        self._rows = 1 + self.integer(3)
        shape = [self.pick([None, self._rows]), WIDTH]
        self.inputs = [tf.placeholder(self.dtype, shape) for _ in range(2)]
        self._trips = tf.placeholder(tf.int32, [])
        self._flag = tf.placeholder(tf.bool, [])
        self.variables = [
            tf.Variable(self._normal(*dims), use_resource=self.chance(0.5))
            for dims in ([WIDTH, WIDTH], [WIDTH])
        ]
        self._budget = self.integer(4)
        self.result = self._block(self.inputs, depth=0)
        self.feeds = [self._feed(flag) for flag in (True, False)]

    def integer(self, limit):
        return int(self._random.randint(limit))

    def chance(self, probability):
        return bool(self._random.uniform() < probability)

    def pick(self, choices):
        return choices[self.integer(len(choices))]

    def matrix(self):
        return self.variables[0]

    def vector(self):
        return self.variables[1]

    def _normal(self, *shape):
        return self._random.standard_normal(shape).astype(self.dtype)

    def _feed(self, flag):
        feed = {x: self._normal(self._rows, WIDTH) for x in self.inputs}
        return {**feed, self._trips: self.integer(4), self._flag: flag}

    def _block(self, visible, depth):
        """A chain of steps, each from the last result and any earlier one, outer ones included."""
        visible = list(visible)
        for _ in range(self.integer(3) + (0 if depth else 2)):
            if self._budget and depth < MAX_DEPTH and self.chance(0.6):
                self._budget -= 1
                rarer = [self._case, self._map, self._scan, self._slope]
                construct = self.pick([self._cond, self._while] * 2 + rarer)
                visible.append(construct(visible, depth + 1))
            else:
                visible.append(self.pick(LAYERS)(self, visible[-1], self.pick(visible)))
        return visible[-1]

    def _predicate(self, visible):
        return self._flag if self.chance(0.3) else tf.reduce_sum(self.pick(visible)) > 0.123

    def _branch(self, visible, depth):
        return lambda: self._block([*visible, self.pick(visible[-2:])], depth)

    def _cond(self, visible, depth):
        return tf.cond(self._predicate(visible), self._branch(visible, depth), self._branch(visible, depth))

    def _case(self, visible, depth):
        pairs = [(self._predicate(visible), self._branch(visible, depth)) for _ in range(2)]
        return tf.case(pairs, self._branch(visible, depth))

    def _carried(self, value, like):
        value = tf.identity(value)
        value.set_shape(like.shape)
        return value

    def _while(self, visible, depth):
        self.has_loop = True
        stops_early = self.chance(0.3)

        def keep_going(i, a, b):
            return (i < self._trips) & (tf.reduce_sum(a) < 1.234) if stops_early else i < self._trips

        def body(i, a, b):
            following = self._block([*visible, b, a], depth)
            return (
                i + 1,
                self._carried(following, a),
                self._carried(self.pick([a, b, following, visible[0]]), b),
            )

        start = (0, visible[-1], self.pick(visible))
        _, a, b = tf.while_loop(keep_going, body, start, maximum_iterations=self.pick([None, None, 2]))
        return a + b if self.chance(0.5) else a

    def _map(self, visible, depth):
        self.has_loop = True
        stacked = tf.stack([visible[-1], self.pick(visible)])
        return tf.reduce_mean(tf.map_fn(lambda row: self._block([*visible, row], depth), stacked), 0)

    def _scan(self, visible, depth):
        self.has_loop = True
        stacked = tf.stack([self.pick(visible), self.pick(visible)])
        step = lambda state, row: self._carried(self._block([*visible, row, state], depth), state)
        if self.chance(0.5):
            return self.pick([tf.foldl, tf.foldr])(step, stacked, visible[-1])
        return tf.scan(step, stacked, visible[-1], reverse=self.chance(0.5))[self.integer(2)]

    def _slope(self, visible, depth):
        """A gradient as a step, so that gradients are taken inside branches and loops, and of gradients."""
        self.has_slope = True
        point = tf.identity(visible[-1])
        return tf.tanh(tf.gradients(tf.sin(point * self.pick(visible)) + tf.tanh(point), point)[0])
