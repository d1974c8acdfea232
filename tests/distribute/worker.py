"""One synchronous worker, or a lone process. It writes what it ends with to FOLDER/RANK.json."""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np

from evergraph import errors, tf
from evergraph.distribute import collectives


def trained(strategy, start, target="", config=None):
    """The variables after three steps on batches of eight rows. Only the chief's `start` counts."""
    random = np.random.RandomState(0)
    examples = random.randint(0, 5, [24, 2]), random.randn(24).astype(np.float32)
    with strategy.scope():
        table = tf.get_variable("table", initializer=np.float32(random.randn(5, 3) + start))
        weight = tf.get_variable("weight", initializer=np.float32(random.randn(3) + start))
        bias = tf.Variable(float(start))
        optimizer, count = tf.train.AdagradOptimizer(0.1), tf.train.get_or_create_global_step()
        averages = tf.train.ExponentialMovingAverage(0.5)
        averaging = averages.apply([weight])

        def step(ids, targets):
            rows = tf.nn.embedding_lookup(table, ids)
            losses = tf.square(tf.reduce_sum(rows * weight, [1, 2]) + bias - targets)
            return optimizer.minimize(tf.nn.compute_average_loss(losses), count), tf.metrics.mean(losses)

        batches = strategy.make_dataset_iterator(tf.data.Dataset.from_tensor_slices(examples).batch(8))
        update, (mean_loss, counting) = strategy.experimental_run_v2(step, batches.get_next())
    session = tf.Session(target, config=config)
    session.run([tf.global_variables_initializer(), tf.local_variables_initializer(), batches.initializer])
    for _ in range(3):
        session.run([update, counting])
        session.run(averaging)
    return [np.ravel(value).tolist() for value in session.run([*tf.global_variables(), mean_loss])]


def on_own_server(strategy, rank):
    """As programs for 1.15 do it."""
    place = tf.distribute.cluster_resolver.TFConfigClusterResolver()
    server = tf.train.Server(place.cluster_spec(), place.task_type, place.task_id)
    return trained(strategy, rank, server.target, strategy.update_config_proto(tf.ConfigProto()))


def saved_means(strategy, rank, folder):
    """What checkpoints hold of an ON_READ mean, when the other worker saves too, goes on, and is idle."""
    collectives._OPTIONAL_WAIT_SECS = 120
    with tf.Graph().as_default(), strategy.scope():
        kind = {"synchronization": tf.VariableSynchronization.ON_READ, "trainable": False}
        mean = tf.Variable(0.0, name="mean", aggregation=tf.VariableAggregation.MEAN, **kind)
        own = strategy.experimental_run_v2(lambda: mean.assign(rank + 1.0))
        saver, step, session = tf.train.Saver(), strategy.reduce("SUM", tf.constant(1.0)), tf.Session()
        session.run(mean.initializer)
        session.run(own)

        def save():
            return float(tf.train.load_variable(saver.save(session, f"{folder}/{rank}"), "mean"))

        seen = [save()]
        seen += [] if rank else [save()]
        seen.append(float(session.run(step)))
        if not rank:
            collectives._OPTIONAL_WAIT_SECS = 0.1
            seen.append(save())
            Path(folder, "saved").touch()
        while not Path(folder, "saved").exists():
            time.sleep(0.05)
        return [*seen, float(session.run(step))]


def unpredictable_datasets(folder):
    """Each holds the numbers below 24, in an order that differs from process to process."""
    Dataset, experimental = tf.data.Dataset, tf.data.experimental
    folder.mkdir()
    for first in range(6):
        (folder / f"{first}.txt").write_text("".join(f"{number}\n" for number in range(first, 24, 6)))
    lines = tf.data.TextLineDataset(Dataset.list_files(str(folder / "*.txt")))
    return {
        "shuffle": Dataset.range(24).shuffle(24),
        "seed of its own": Dataset.range(24).shuffle(24, seed=os.getpid()),
        "list_files": lines.map(lambda line: tf.string_to_number(line, tf.int64)),
        "sample": experimental.sample_from_datasets([Dataset.range(12), Dataset.range(12, 24)]),
        "inner shuffle": Dataset.range(2).flat_map(lambda n: Dataset.range(n, 24, 2).shuffle(12)),
        "random op": Dataset.range(24).batch(24).map(tf.random_shuffle).unbatch(),
        "random tensor": Dataset.from_tensor_slices(tf.random_shuffle(np.arange(24))),
        "generator": Dataset.from_generator(lambda: np.random.default_rng().permutation(24), tf.int64, []),
    }


def until_the_end(session, iterator, element):
    session.run(iterator.initializer)
    found = []
    while True:
        try:
            found += session.run(element).tolist()
        except errors.OutOfRangeError:
            return found
        except errors.InvalidArgumentError as error:
            found.append(error.message.split()[0])


def shares(strategy, folder):
    """What this worker gets of each dataset, in two epochs."""
    datasets = unpredictable_datasets(folder)
    iterators = {
        name: strategy.make_dataset_iterator(each.batch(5).prefetch(1)) for name, each in datasets.items()
    }
    for name in "shuffle", "list_files", "inner shuffle":
        iterators[f"sharded {name}"] = strategy.make_input_fn_iterator(
            lambda context, whole=datasets[name]: whole.shard(2, context.input_pipeline_id).batch(5)
        )
    iterators["unsharded"] = strategy.make_input_fn_iterator(lambda _: datasets["shuffle"].batch(5))
    elements = {name: iterator.get_next() for name, iterator in iterators.items()}

    def words():
        yield from ["a", "", "bc", "d"]
        raise ValueError("unreadable")

    texts = tf.data.Dataset.from_generator(words, tf.string, []).map(lambda word: tf.string_split([word], ""))
    iterators["sparse"] = strategy.make_dataset_iterator(texts.batch(2))
    elements["sparse"] = tf.strings.length(iterators["sparse"].get_next().values)
    tf.train.export_meta_graph(str(folder / "graph.meta"))
    with tf.Session() as session:
        return {
            name: [until_the_end(session, each, elements[name]) for _ in range(2)]
            for name, each in iterators.items()
        }


def failures(strategy, rank):
    """What the chief sees when the other worker first runs a different op, and then dies."""
    sums = [strategy.reduce("SUM", strategy.experimental_run_v2(tf.ones, ([2],))) for _ in range(2)]
    seen = []
    for fetch in (sums[rank], sums[0], sums[0]):
        if rank and len(seen) == 2:
            os.kill(os.getpid(), 9)
        began = time.monotonic()
        try:
            seen.append(tf.Session().run(fetch).tolist())
        except errors.OpError as error:
            seen.append(type(error).__name__)
    return {"seen": seen, "waited": time.monotonic() - began}


if __name__ == "__main__":
    strategy = tf.distribute.experimental.MultiWorkerMirroredStrategy()
    rank = 0 if strategy.extended.should_checkpoint else 1
    Path(sys.argv[1], f"{rank}.json").write_text(json.dumps(trained(strategy, start=rank)))
    if "fail" in sys.argv:
        from tests.running_ops import checks_ops

        Path(sys.argv[1], f"means{rank}.json").write_text(
            json.dumps(saved_means(strategy, rank, sys.argv[1]))
        )
        with (
            tf.Graph().as_default(),
            checks_ops("CollectiveGather", "CollectiveBcastRecv" if rank else "CollectiveBcastSend"),
        ):
            Path(sys.argv[1], f"served{rank}.json").write_text(json.dumps(on_own_server(strategy, rank)))
        with tf.Graph().as_default(), checks_ops("AutoShardDataset"):
            found = shares(strategy, Path(sys.argv[1], f"files{rank}"))
        Path(sys.argv[1], f"shares{rank}.json").write_text(json.dumps(found))
        Path(sys.argv[1], "failures.json").write_text(json.dumps(failures(strategy, rank)))
