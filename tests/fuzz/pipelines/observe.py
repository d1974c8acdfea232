"""Describes what the iterators over a random pipeline give, as lines of text."""

import tempfile
import time
from pathlib import Path

import tensorflow as tf

from tests.fuzz.pipelines.building import RandomPipeline

MOST_ELEMENTS = 40
FUSIONS = ("apply_default_optimizations", "map_and_batch_fusion")


def finished(pipeline, dataset):
    """The usual end of a pipeline, at which working ahead is safe unless something changes outside."""
    if pipeline.chance(0.5) and not (pipeline.kind == "state" and pipeline.fuses_batches):
        dataset = dataset.batch(pipeline.number(2, 5))
        pipeline.note("last batch")
        return dataset.prefetch(1) if pipeline.chance(0.3) and pipeline.kind != "state" else dataset
    return dataset


def iterator_over(pipeline, dataset):
    """The initializer, or None, and the next element."""
    optimized, plain = ("one shot", "initializable", "noop_elimination"), ("structure", "structure", *FUSIONS)
    how = pipeline.pick(*optimized if pipeline.fuses_batches else plain)
    pipeline.note(how)
    if how == "structure":
        iterator = tf.data.Iterator.from_structure(tf.int64)
        return iterator.make_initializer(dataset), iterator.get_next()
    if "_" in how:
        options = tf.data.Options()
        setattr(options.experimental_optimization, how, False)
        dataset = dataset.with_options(options)
    if how == "one shot" and not pipeline.needs_initializer:
        return None, tf.data.make_one_shot_iterator(dataset).get_next()
    iterator = tf.data.make_initializable_iterator(dataset)
    return iterator.initializer, iterator.get_next()


def session_without_optimizer():
    """On graphs as small as these, 1.15.5's would take most of the time. tf.data's own stays on."""
    config = tf.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    return tf.Session(config=config)


def outcome(session, element):
    try:
        return str(session.run(element).tolist()).replace(" ", "")
    except tf.errors.OutOfRangeError:
        return "end"
    except tf.errors.InvalidArgumentError:
        return "failed"


def read_in_turn(pipeline, session, elements, count, pause):
    seen = [[] for _ in elements]
    for turn in range(count):
        for element, found in zip(elements, seen):
            if "end" not in found:
                time.sleep(pause)
                pipeline.outside.change(session, turn * 7)
                found.append(outcome(session, element))
    return [" ".join(found) for found in seen]


def observe(seed, pauses=(0,)):
    """A text for each of `pauses`, the seconds that background threads get before each element."""
    with tempfile.TemporaryDirectory() as folder, tf.Graph().as_default():
        pipeline = RandomPipeline(seed, Path(folder))
        datasets = [pipeline.datasets[-1], *([pipeline.other()] if pipeline.chance(0.3) else [])]
        initializers, elements = zip(*(iterator_over(pipeline, finished(pipeline, d)) for d in datasets))
        initializers = [initializer for initializer in initializers if initializer]
        counts = [pipeline.number(1, 9)] * pipeline.chance(0.3) + [MOST_ELEMENTS]
        start, texts = tf.global_variables_initializer(), []
        for pause in pauses:
            lines = [" ".join(pipeline.steps)]
            with session_without_optimizer() as session:
                session.run(start)
                for count in counts:
                    pipeline.outside.change(session, 1)
                    for initializer in initializers:
                        session.run(initializer)
                    lines += read_in_turn(pipeline, session, elements, count, pause)
            texts.append("".join(line + "\n" for line in lines))
    return texts
