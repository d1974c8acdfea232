"""Fit a line with mirrored variables, in one process or in several.

evergraph run examples/mirrored.py
evergraph exec torchrun --nproc-per-node 2 examples/mirrored.py
"""

import os

import numpy as np
import tensorflow as tf

BATCH_SIZE = 32  # for all replicas together


def examples():
    x = np.random.RandomState(0).randn(256, 3).astype(np.float32)
    y = x @ np.float32([[2], [-1], [0.5]]) + 3
    return tf.data.Dataset.from_tensor_slices((x, y)).repeat().batch(BATCH_SIZE)


def main():
    if "TF_CONFIG" in os.environ or "WORLD_SIZE" in os.environ:
        strategy = tf.distribute.experimental.MultiWorkerMirroredStrategy()
    else:
        strategy = tf.distribute.MirroredStrategy(["/cpu:0", "/cpu:1"])

    with strategy.scope():
        optimizer = tf.train.GradientDescentOptimizer(0.1)

        def step(x, y):
            errors = tf.layers.dense(x, 1) - y
            loss = tf.nn.compute_average_loss(tf.square(errors), global_batch_size=BATCH_SIZE)
            return loss, optimizer.minimize(loss)

        batches = strategy.make_dataset_iterator(examples())
        losses, update = strategy.experimental_run_v2(step, batches.get_next())
        loss = strategy.reduce(tf.distribute.ReduceOp.SUM, losses)

    with tf.Session(config=tf.ConfigProto(device_count={"CPU": 2})) as session:
        session.run([tf.global_variables_initializer(), batches.initializer])
        for _ in range(100):
            last, _ = session.run([loss, update])  # Every worker must fetch the reduced loss.
        kernel, bias = session.run(tf.trainable_variables())
    if strategy.extended.should_checkpoint:
        print(f"{strategy.num_replicas_in_sync} replicas, loss {last:.4f}")
        print("weights", *(f"{weight:.2f}" for weight in [*kernel[:, 0], *bias]))


if __name__ == "__main__":
    main()
