"""Write checkpoints and records, or check those that the other side wrote. Runs on both sides."""

import os
import sys

import numpy as np
import tensorflow as tf

SAVERS = {"plain": {}, "sharded": {"sharded": True}, "old": {"write_version": 1}}
RECORDS = [b"", b"text", bytes(range(256)) * 2000]
VALUES = {
    "half": np.float16([[1.5, -2]]),
    "double": np.float64(2.5),
    "bytes": np.uint8([0, 255]),
    "long": np.int64([-(2**62)]),
    "complex": np.complex64([1 + 2j]),
    "truth": np.array([True, False]),
    "words": np.array([b"", b"a\0b" * 100], object),
    "parts": np.arange(200_000, dtype=np.float32).reshape(1000, 200),
}


def build(parts):
    tf.reset_default_graph()
    variables = {name: tf.Variable(value, name=name) for name, value in VALUES.items() if name != "parts"}
    with tf.device("/cpu:0"):
        cut = tf.fixed_size_partitioner(parts)
        whole = tf.get_variable("parts", initializer=tf.constant(VALUES["parts"]), partitioner=cut)
    objects = tf.train.Checkpoint(value=variables["double"])
    objects.more = [variables["words"]]
    return dict(variables, parts=whole.as_tensor()), objects


def example(record):
    feature = tf.train.Feature(bytes_list=tf.train.BytesList(value=[record]))
    return tf.train.Example(features=tf.train.Features(feature={"record": feature}))


def write(folder):
    _, objects = build(parts=3)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for name, options in SAVERS.items():
            saver = tf.train.Saver(**options)
            for _ in range(2):
                saver.save(
                    session, os.path.join(folder, name), latest_filename=name + ".txt", write_meta_graph=False
                )
        objects.save(os.path.join(folder, "objects"))
    for kind in ["", "GZIP", "ZLIB"]:
        with tf.io.TFRecordWriter(os.path.join(folder, "records" + kind), kind) as writer:
            for record in RECORDS:
                writer.write(example(record).SerializeToString())


def check(folder):
    tensors, objects = build(parts=2)
    for name in SAVERS:
        with tf.Session() as session:
            tf.train.Saver().restore(session, tf.train.latest_checkpoint(folder, name + ".txt"))
            np.testing.assert_equal(session.run(tensors), VALUES)
    with tf.Session() as session:
        objects.restore(tf.train.latest_checkpoint(folder)).assert_consumed().run_restore_ops()
        np.testing.assert_equal(session.run(objects.more[0]), VALUES["words"])
    for kind in ["", "GZIP", "ZLIB"]:
        found = tf.io.tf_record_iterator(os.path.join(folder, "records" + kind), kind)
        assert list(map(tf.train.Example.FromString, found)) == list(map(example, RECORDS))


if __name__ == "__main__":
    check(sys.argv[1])
    write(sys.argv[2])
