"""Train one model from several workers, with its variables on parameter servers.

Start each task in a terminal of its own, in any order:

    evergraph run examples/parameter_server.py --job_name=ps --task_index=0
    evergraph run examples/parameter_server.py --job_name=worker --task_index=0
    evergraph run examples/parameter_server.py --job_name=worker --task_index=1

Kill any of them and start it again: training goes on. The server runs until it is interrupted.
"""

import time

import numpy as np
import tensorflow as tf

flags = tf.app.flags
flags.DEFINE_list("ps_hosts", "localhost:2222", "host:port of each parameter server")
flags.DEFINE_list("worker_hosts", "localhost:2223,localhost:2224", "host:port of each worker")
flags.DEFINE_enum("job_name", "worker", ["ps", "worker"], "what this task does")
flags.DEFINE_integer("task_index", 0, "this task's place in its job; worker 0 is the chief")
flags.DEFINE_string("train_dir", "parameter_server_run", "where the chief keeps checkpoints")
flags.DEFINE_integer("steps", 3000, "the global step at which to stop")
flags.DEFINE_float("pause", 0.005, "seconds between steps, to leave time for killing a task")
flags.DEFINE_bool("sync", False, "apply the mean of all workers' gradients, not each by itself")
FLAGS = flags.FLAGS

WORDS, FEATURES = 50, 8


def batches(seed):
    """A target that is linear in the features, plus an offset for each word."""
    truth, random = np.random.RandomState(0), np.random.RandomState(seed)
    slopes, offsets = truth.randn(FEATURES), truth.randn(WORDS)
    while True:
        features, words = random.randn(32, FEATURES), random.randint(WORDS, size=32)
        yield features, words, features.dot(slopes) + offsets[words]


def main(_):
    cluster = tf.train.ClusterSpec({"ps": FLAGS.ps_hosts, "worker": FLAGS.worker_hosts})
    server = tf.train.Server(cluster, job_name=FLAGS.job_name, task_index=FLAGS.task_index)
    if FLAGS.job_name == "ps":
        server.join()
        return

    is_chief, worker = FLAGS.task_index == 0, "/job:worker/task:%d" % FLAGS.task_index
    hooks = [tf.train.StopAtStepHook(last_step=FLAGS.steps)]
    with tf.device(tf.train.replica_device_setter(worker_device=worker, cluster=cluster)):
        features = tf.placeholder(tf.float32, [None, FEATURES])
        words = tf.placeholder(tf.int32, [None])
        targets = tf.placeholder(tf.float32, [None])
        offsets = tf.nn.embedding_lookup(tf.get_variable("offsets", [WORDS, 1]), words)
        guesses = tf.matmul(features, tf.get_variable("slopes", [FEATURES, 1])) + offsets
        loss = tf.reduce_mean(tf.square(guesses[:, 0] - targets))
        global_step = tf.train.get_or_create_global_step()
        optimizer = tf.train.AdagradOptimizer(0.3)
        if FLAGS.sync:
            optimizer = tf.train.SyncReplicasOptimizer(optimizer, len(FLAGS.worker_hosts))
            hooks.append(optimizer.make_session_run_hook(is_chief))
        train = optimizer.minimize(loss, global_step)

    data = batches(seed=1 + FLAGS.task_index)
    with tf.train.MonitoredTrainingSession(
        server.target,
        is_chief,
        FLAGS.train_dir,
        hooks=hooks,
        save_checkpoint_steps=50,
        # Workers need only the servers, not each other.
        config=tf.ConfigProto(device_filters=["/job:ps", worker]),
    ) as session:
        taken = 0
        while not session.should_stop():
            feeds = dict(zip([features, words, targets], next(data)))
            _, error, step = session.run([train, loss, global_step], feeds)
            if taken % 10 == 0:
                print("step %d loss %.6f" % (step, error), flush=True)
            taken += 1
            time.sleep(FLAGS.pause)
    print("done at step %d loss %.6f" % (step, error))


if __name__ == "__main__":
    tf.app.run()
