"""Builds a branching pipeline from a seed. Between its steps, every dataset holds int64 scalars."""

import numpy as np
import tensorflow as tf

from tests.fuzz.pipelines.functions import MODULUS, checked, digest, drawing, tensor_ops

Dataset, experimental = tf.data.Dataset, tf.data.experimental


def mix(a, b):
    return (a * 31 + b) % MODULUS


class Outside:
    """What functions can read, and the program changes between elements."""

    def __init__(self, folder):
        self.path = str(folder / "number.txt")
        self.value = tf.placeholder(tf.int64, [])
        self.updates = []

    def _variable(self, resource):
        variable = tf.Variable(np.int64(1), use_resource=resource)
        self.updates.append(variable.assign(self.value))
        return variable

    def reader(self, kind):
        if kind in ("reference", "resource"):
            variable = self._variable(kind == "resource")
            return lambda n: mix(n, tf.convert_to_tensor(variable))
        if kind == "table":
            table = tf.contrib.lookup.MutableHashTable(tf.int64, tf.int64, -1)
            self.updates.append(table.insert(self.value % 2, self.value))
            return lambda n: mix(n, table.lookup(n % 2))
        if kind == "file":
            # 1.15.5 would read a constant path only once.
            paths = [self.path] * 2
            return lambda n: mix(n, tf.string_to_number(tf.read_file(tf.gather(paths, n % 2)), tf.int64))
        counter = tf.Variable(np.int64(0), use_resource=True)
        return lambda n: mix(n, counter.assign_add(1))

    def change(self, session, value):
        with open(self.path, "w") as file:
            file.write(str(value))
        if self.updates:
            session.run(self.updates, {self.value: value})


class RandomPipeline:
    """In 1.15.5, what a background thread reads or draws depends on timing, so a pipeline has one of:

    - `threads`: stages that work ahead, and no shuffle in mid-pass that an abandoned pass could use up;
    - `draws`: seeded random ops in functions, and passes that are abandoned and repeated;
    - `state`: the same, and functions that read or write variables, tables and files.
    """

    def __init__(self, seed, folder):
        self.random = np.random.RandomState(seed)
        self.kind = self.pick("threads", "draws", "draws", "state")
        self.may_fail = self.chance(0.4)
        self.folder, self.outside, self.steps, self.depth = folder, Outside(folder), [self.kind], 0
        self.has_graph_seed = self.chance(0.3)
        if self.has_graph_seed:
            tf.set_random_seed(self.number(0, 5))
        self.fuses_batches = self.chance(0.6)
        self.needs_initializer = self.kind == "state"
        self.datasets = [self.source()]
        if self.chance(0.5):
            self.datasets.append(self.shuffle(self.datasets[0]))
        for _ in range(self.number(2, 6)):
            self.datasets.append(self.step(self.datasets[-1]))

    def pick(self, *choices):
        return choices[self.random.randint(len(choices))]

    def number(self, low, high):
        return int(self.random.randint(low, high + 1))

    def chance(self, probability):
        return self.random.rand() < probability

    def note(self, *words):
        self.steps.append("." * self.depth + ":".join(map(str, words)))

    def other(self):
        """Mostly one of the datasets that the pipeline already uses."""
        if self.depth or self.chance(0.15):
            return self.source()
        back = self.number(1, min(3, len(self.datasets)))
        self.note("with", -back)
        return self.datasets[-back]

    def source(self):
        kind, size = self.pick("range", "slices", "slices", "lines", "generator"), self.number(0, 12)
        kind = "range" if self.depth and kind == "generator" else kind
        self.note(kind, size)
        if kind == "range":
            return Dataset.range(size)
        if kind == "slices":
            return Dataset.from_tensor_slices(np.arange(size, dtype="int64") * 3)
        if kind == "generator":
            return Dataset.from_generator(lambda: range(size), tf.int64, [])
        path = self.folder / f"{size}.txt"
        path.write_text("".join(f"{n}\n" for n in range(size)))
        return tf.data.TextLineDataset(str(path)).map(lambda line: tf.string_to_number(line, tf.int64))

    def step(self, dataset):
        names = "shuffle shuffle shuffle repeat repeat part part cache map tensors filter scan batch batch"
        names += " window zip zip concatenate choose group unique epochs"
        names += " flat_map flat_map interleave" * (self.depth < 2)
        names += " fail fail ignore" * self.may_fail
        names += {"threads": " ahead" * 5, "draws": " draw" * 3, "state": " draw" + " read" * 5}[self.kind]
        name = self.pick(*names.split())
        self.note(name)
        return getattr(self, name)(dataset)

    def seed(self):
        return None if self.has_graph_seed and self.chance(0.5) else self.number(0, 3)

    def shuffle(self, dataset):
        size, seed, again = self.pick(1, 3, 5, 50), self.seed(), self.pick(None, None, True, False)
        self.note("order", size, seed, again)
        if seed is not None and self.chance(0.1) and self.kind != "threads":
            self.note("fused")
            return dataset.apply(experimental.shuffle_and_repeat(size, 2, seed))
        if self.chance(0.1) and not (self.has_graph_seed or self.may_fail) and self.kind != "state":
            self.note("unseeded")
            shuffled = Dataset.range(20).shuffle(20, None, again)
            gaps = Dataset.zip((shuffled, shuffled.map(lambda n: n * 2))).map(lambda a, b: 2 * a - b)
            return Dataset.zip((dataset, gaps.repeat())).map(mix)
        return dataset.shuffle(size, seed, again)

    def repeat(self, dataset):
        count = self.pick(1, 1, 2, 2, 2, 3, 3, None)
        # Nothing ends a search among failures without end.
        count = 2 if count is None and (self.may_fail or self.kind == "threads") else count
        self.note(count)
        repeated = dataset.repeat(count)
        return repeated if count else repeated.map(lambda n: n + 1).take(self.number(5, 25))

    def epochs(self, dataset):
        """Several passes, of which each stops early."""
        if self.kind == "threads":
            return dataset.repeat(2)
        return dataset.take(self.number(1, 9)).repeat(3)

    def part(self, dataset):
        name, count = self.pick("take", "skip", "shard", "take_while"), self.pick(-1, 0, 1, 2, 3, 5, 8)
        self.note(name, count)
        if name == "shard":
            return dataset.shard(2 + count % 2, count % 3 % 2)
        if name == "take_while":
            # 1.15.5 goes on after the end of `take_while` if asked again, but not after that of `take`.
            return dataset.apply(experimental.take_while(lambda n: tf.not_equal(n % 11, count))).take(999)
        return getattr(dataset, name)(count)

    def cache(self, dataset):
        # Within a function, 1.15.5 keeps a cache for each position, even when another element comes there.
        if self.depth:
            return dataset
        if self.chance(0.8):
            return dataset.cache()
        seed = self.number(1, 3)
        parts = Dataset.range(2).flat_map(lambda n: Dataset.range(n, 4).shuffle(4, seed).cache())
        return dataset.concatenate(parts.repeat(2))

    def map(self, dataset):
        factor = self.number(1, 4)
        return dataset.map(lambda n: (n * factor + 1) % MODULUS)

    def tensors(self, dataset):
        shape, chosen = self.pick([], [2], [3], [2, 3], [1, 2], [2, 1, 3]), tensor_ops(self.random)
        self.note(shape, *(name for name, _ in chosen))
        base = np.arange(np.prod(shape), dtype="int64").reshape(shape)
        hides, batches = self.chance(0.6), self.chance(0.5)
        grown = dataset.map(lambda n: tf.placeholder_with_default(n + base, None if hides else shape))
        for _, function in chosen:
            # Ops that do not fit are refused now if the rank is known, and else fail on each element.
            if self.may_fail and hides:
                grown = grown.map(function)
            elif fits(function, base):
                grown, base = grown.map(function), np.zeros(fits(function, base)[0], "int64")
        return (self.batched(grown, 3) if batches else grown).map(digest)

    def filter(self, dataset):
        modulus = self.number(2, 4)
        return dataset.filter(lambda n: n % modulus > 0)

    def scan(self, dataset):
        return dataset.apply(experimental.scan(np.int64(1), lambda state, n: (mix(state, n), state + n)))

    def unique(self, dataset):
        return dataset.apply(experimental.unique())

    def batched(self, dataset, size, drop=False):
        # 1.15.5 may fuse a map with a batch, and the two then work ahead. It cannot see through `take`.
        is_safe = self.kind == "threads" or not self.fuses_batches
        return (dataset if is_safe else dataset.take(999)).batch(size, drop)

    def batch(self, dataset):
        how, size, drop = self.pick("digest", "unbatch", "padded"), self.number(1, 4), self.chance(0.3)
        self.note(how, size, drop)
        if how == "padded":
            ramps = dataset.map(lambda n: tf.range(n % 4) + n)
            return ramps.padded_batch(size, [None], np.int64(7), drop).map(digest)
        batches = self.batched(dataset, size, drop)
        return batches.map(digest) if how == "digest" else batches.map(lambda x: x[::-1]).unbatch()

    def window(self, dataset):
        settings = self.number(1, 4), self.number(1, 4), self.number(1, 2), self.chance(0.5)
        self.note(*settings)
        size, shift, stride, _ = settings
        # A failure between two windows may end 1.15.5's dataset.
        dataset = self.ignore(dataset) if self.may_fail and shift > (size - 1) * stride + 1 else dataset
        return dataset.window(*settings).flat_map(lambda window: self.inner(window).batch(3)).map(digest)

    def zip(self, dataset):
        first, second = (dataset, self.other())[:: self.pick(1, -1)]
        # After a failure in the first, 1.15.5 pairs the wrong elements.
        return Dataset.zip((self.ignore(first) if self.may_fail else first, second)).map(mix)

    def concatenate(self, dataset):
        return dataset.concatenate(self.other())

    def choose(self, dataset):
        datasets = [dataset, self.other()]
        if self.chance(0.5):
            return experimental.sample_from_datasets(datasets, [0.6, 0.4], self.number(1, 3))
        return experimental.choose_from_datasets(datasets, Dataset.range(30).map(lambda n: n % 3 % 2))

    def group(self, dataset):
        size = self.number(1, 4)
        reduce = experimental.group_by_window(lambda n: n % 2, lambda _, window: self.inner(window), size)
        return dataset.apply(reduce)

    def inner(self, dataset):
        self.depth += 1
        for _ in range(self.number(0, 2)):
            dataset = self.shuffle(dataset) if self.chance(0.4) else self.step(dataset)
        self.depth -= 1
        return dataset

    def nested(self):
        if not self.depth and self.chance(0.4):
            captured, how = self.other(), self.pick("take", "take", "repeat", "twice", "batch", "inner")
            self.note("captured", how)
            use = {
                "take": lambda: captured,
                "repeat": lambda: captured.repeat(2).skip(3),
                "twice": lambda: captured.take(1).concatenate(captured),
                "batch": lambda: self.batched(captured, 2).map(digest),
                "inner": lambda: Dataset.range(2).flat_map(lambda _: captured.take(1)),
            }[how]
            return lambda n: use().take(n % 3 + 1)
        return lambda n: self.inner(Dataset.range(n, n + n % 3 + 2))

    def flat_map(self, dataset):
        return dataset.flat_map(self.nested())

    def interleave(self, dataset):
        cycle, block = self.number(1, 3), self.number(1, 3)
        self.note(cycle, block)
        return dataset.interleave(self.nested(), cycle, block)

    def fail(self, dataset):
        modulus, how = self.number(3, 7), self.pick("map", "map", "map", "filter", "flat_map", "scan")
        self.note(how, modulus)

        def check(n):
            return checked(n, tf.not_equal(n % modulus, 2))

        if how == "filter":
            return dataset.filter(lambda n: check(n) >= 0)
        if how == "flat_map":
            return dataset.flat_map(lambda n: Dataset.from_tensors(check(n)))
        if how == "scan":
            return dataset.apply(experimental.scan(np.int64(0), lambda state, n: (state + check(n), state)))
        return dataset.map(lambda n: check(n) + 1)

    def ignore(self, dataset):
        return dataset.apply(experimental.ignore_errors())

    def ahead(self, dataset):
        how, size = self.pick("prefetch", "map", "py_func", "batch", "interleave", "old"), self.number(1, 3)
        self.note(how, size)
        if how == "prefetch":
            return dataset.prefetch(self.pick(0, size, experimental.AUTOTUNE))
        if how == "map":
            return dataset.map(lambda n: n + 1, size)
        if how == "py_func":
            return dataset.map(lambda n: tf.reshape(tf.py_func(lambda n: n + 3, [n], tf.int64), []), size)
        if how == "batch":
            return dataset.apply(experimental.map_and_batch(lambda n: n + 2, size)).map(digest)
        if how == "interleave":
            return dataset.interleave(self.nested(), 3, size, 2)
        return dataset.apply(experimental.parallel_interleave(self.nested(), 2, size))

    def draw(self, dataset):
        name, function = drawing(self.random)
        self.note(name)
        if name == "checked" and not self.may_fail:
            return dataset.filter(lambda n: tf.random_uniform([], seed=1) < 0.8)
        return dataset.map(function)

    def read(self, dataset):
        kind = self.pick("reference", "resource", "table", "table", "file", "counter")
        self.note(kind)
        return dataset if self.depth else dataset.map(self.outside.reader(kind))


def fits(function, value):
    """The shape of the result in a tuple, or nothing if the function cannot take such a value."""
    with tf.Graph().as_default():
        try:
            shape = function(tf.placeholder(tf.int64, value.shape)).shape
        except ValueError:
            return ()
    return (shape.as_list(),) if shape.is_fully_defined() and shape.num_elements() else ()
