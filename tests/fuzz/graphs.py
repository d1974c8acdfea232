"""Builds the random graph for a seed. No choice depends on what the library under test returns."""

import numpy as np
import tensorflow as tf

from tests.fuzz import effects
from tests.fuzz.layers import LAYERS, WIDTH

MAX_DEPTH = 3


class RandomGraph:
    """A graph from two inputs, a matrix variable and a vector variable to `result`, by way of `steps`."""

    def __init__(self, seed, with_effects=True):
        self._random = np.random.RandomState(seed)
        self.dtype = "float32" if self.chance(0.25) else "float64"
        self.has_loop = self.has_slope = False
        self._rows = 1 + self.integer(3)
        shape = [self.pick([None, self._rows]), WIDTH]
        self.inputs = [tf.placeholder(self.dtype, shape) for _ in range(2)]
        self.trips = tf.placeholder(tf.int32, [])
        self.flag = tf.placeholder(tf.bool, [])
        self.variables = [
            tf.Variable(self.normal(*dims), use_resource=self.chance(0.5))
            for dims in ([WIDTH, WIDTH], [WIDTH])
        ]
        self._effect_rate = self.pick([0, 0.3, 0.6]) * with_effects
        self._budget, self.loop_depth, self.steps = self.integer(4), 0, []
        self.result = self._block(self.inputs, depth=0)
        self.feeds = [self._feed(flag, self._rows) for flag in (True, False)]
        if shape[0] is None:
            self.feeds.append(self._feed(True, self.pick([0, 0, 5])))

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

    def _state(self, value):
        with tf.init_scope():
            return tf.Variable(value, trainable=False, use_resource=self.chance(0.5))

    def counter(self):
        return self._state(0)

    def memory(self):
        return self._state(self.normal(WIDTH))

    def normal(self, *shape):
        return self._random.standard_normal(shape).astype(self.dtype)

    def _feed(self, flag, rows):
        feed = {x: self.normal(rows, WIDTH) for x in self.inputs}
        return {**feed, self.trips: self.integer(4), self.flag: flag}

    def _block(self, visible, depth):
        """A chain of steps, each from the last result and any earlier one, outer ones included."""
        visible = list(visible)
        for _ in range(self.integer(3) + (0 if depth else 2)):
            if self._budget and depth < MAX_DEPTH and self.chance(0.6):
                self._budget -= 1
                rarer = [self._case, self._map, self._scan, self._slope]
                construct = self.pick([self._cond, self._while] * 2 + rarer)
                is_loop = construct in (self._while, self._map, self._scan)
                self.loop_depth += is_loop
                visible.append(construct(visible, depth + 1))
                self.loop_depth -= is_loop
            else:
                visible.append(self._layer(depth)(self, visible[-1], self.pick(visible)))
            if not depth:
                self.steps.append(visible[-1])
        return visible[-1]

    def _layer(self, depth):
        if not self.chance(self._effect_rate):
            return self.pick(LAYERS)
        outside_loops = [] if self.loop_depth else effects.OUTSIDE_LOOPS
        return self.pick(effects.ANYWHERE + outside_loops + ([] if depth else effects.AT_TOP_LEVEL))

    def _predicate(self, visible):
        return self.flag if self.chance(0.3) else tf.reduce_sum(self.pick(visible)) > 0.123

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
            return (i < self.trips) & (tf.reduce_sum(a) < 1.234) if stops_early else i < self.trips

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
