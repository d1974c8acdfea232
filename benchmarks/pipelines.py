#!/usr/bin/env python3
"""Examples per second from tf.data pipelines, beside TensorFlow 1.15.5.

    python benchmarks/pipelines.py $TF1_PYTHON

Each pipeline runs in a new process. The second figure counts the CPU time of all threads, so it holds
on a busy machine too.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time

import numpy as np

EXAMPLES, BATCH = 10000, 128
SIDE = 32


def images_and_labels():
    random = np.random.RandomState(0)
    return random.randint(256, size=(EXAMPLES, SIDE, SIDE, 3), dtype="uint8"), random.randint(
        10, size=EXAMPLES
    )


def records(tf):
    with tf.io.TFRecordWriter("examples.tfrecord") as writer:
        for image, label in zip(*images_and_labels()):
            example = tf.train.Example()
            example.features.feature["image"].bytes_list.value.append(image.tobytes())
            example.features.feature["label"].int64_list.value.append(label)
            writer.write(example.SerializeToString())
    features = {"image": tf.FixedLenFeature([], tf.string), "label": tf.FixedLenFeature([], tf.int64)}

    def decode(example):
        image = tf.reshape(tf.decode_raw(example["image"], tf.uint8), [SIDE, SIDE, 3])
        return tf.cast(image, tf.float32) / 255 - 0.5, tf.cast(example["label"], tf.int32)

    parsed = tf.data.TFRecordDataset("examples.tfrecord").map(lambda r: tf.parse_single_example(r, features))
    return parsed.map(decode).shuffle(1000).repeat().batch(BATCH).prefetch(2)


def augmented_images(tf):
    def augment(image, label):
        image = tf.image.resize_image_with_crop_or_pad(tf.cast(image, tf.float32), SIDE + 8, SIDE + 8)
        image = tf.image.random_flip_left_right(tf.random_crop(image, [SIDE, SIDE, 3]))
        return tf.image.per_image_standardization(image), tf.one_hot(label, 10)

    dataset = tf.data.Dataset.from_tensor_slices(images_and_labels()).shuffle(EXAMPLES).repeat()
    return dataset.map(augment, num_parallel_calls=2).batch(BATCH).prefetch(2)


def slices(tf):
    return tf.data.Dataset.from_tensor_slices(images_and_labels()).shuffle(EXAMPLES).repeat().batch(BATCH)


PIPELINES = {build.__name__: build for build in (records, augmented_images, slices)}


def measure(runtime, name, batches):
    if runtime == "evergraph":
        from evergraph import tf
    else:
        import tensorflow as tf

    batch = PIPELINES[name](tf).make_one_shot_iterator().get_next()
    with tf.Session() as session:
        for count in batches // 10, batches:  # The first round warms up.
            wall, cpu = time.perf_counter(), time.process_time()
            for _ in range(count):
                session.run(batch)
        seconds = time.perf_counter() - wall, time.process_time() - cpu
    return [BATCH * batches / elapsed for elapsed in seconds]


def in_new_process(python, runtime, name, batches):
    with tempfile.TemporaryDirectory() as folder:
        command = [python, os.path.abspath(__file__), "--measure", runtime, name, f"--batches={batches}"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stderr[-2000:]}\n{name} failed on {runtime}")
    return json.loads(done.stdout.splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", nargs="?", help="a Python that has TensorFlow 1.15.5")
    parser.add_argument("--only", nargs="+", choices=PIPELINES, default=list(PIPELINES), help="pipelines")
    parser.add_argument("--batches", type=int, default=200, help="how many to time")
    parser.add_argument("--measure", nargs=2, metavar=("RUNTIME", "PIPELINE"), help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(measure(*options.measure, options.batches)))
        return
    if not options.peer_python:
        parser.error("name the Python that has TensorFlow 1.15.5")
    print(f"{'':18}{'evergraph':>11}{'1.15.5':>11}{'ratio':>8}{'by CPU time':>13}")
    for name in options.only:
        ours = in_new_process(sys.executable, "evergraph", name, options.batches)
        theirs = in_new_process(os.path.abspath(options.peer_python), "tensorflow", name, options.batches)
        wall, cpu = (a / b for a, b in zip(ours, theirs))
        print(f"{name:18}{ours[0]:11.0f}{theirs[0]:11.0f}{wall:8.2f}{cpu:13.2f}", flush=True)


if __name__ == "__main__":
    main()
