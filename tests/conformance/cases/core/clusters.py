"""Cluster descriptions, device setters, servers and synchronous replicas."""

import tensorflow as tf
from probe import raises, show


def case_cluster_spec():
    cluster = tf.train.ClusterSpec({"worker": {2: "a:1", 0: "b:1"}, "ps": ["p:1", "q:2"], "idle": []})
    print(sorted(cluster.jobs), cluster.job_tasks("worker"), cluster.task_indices("worker"))
    print(cluster.num_tasks("worker"), cluster.task_address("ps", 1), cluster.as_dict()["idle"])
    print(tf.train.ClusterSpec(cluster.as_cluster_def()) == cluster, bool(tf.train.ClusterSpec({})))
    print([job.name for job in cluster.as_cluster_def().job], str(tf.train.ClusterSpec({"b": ["x:1"], "a": ["y:1"]})))
    raises("gap", lambda: cluster.task_address("worker", 1))
    raises("no job", lambda: cluster.num_tasks("chief"))
    raises("number", lambda: tf.train.ClusterSpec(3))
    raises("string", lambda: tf.train.ClusterSpec({"ps": "p:1"}))


def case_device_setter():
    print(tf.train.replica_device_setter(), tf.train.replica_device_setter(cluster={"worker": ["a:1"]}))
    for options in [
        {},
        {"merge_devices": False},
        {"ps_device": "/job:x/cpu:0", "worker_device": "/gpu:1"},
        {"ps_device": "/cpu:0", "worker_device": None},
        {"ps_ops": ["Const"], "ps_strategy": lambda op: len(op.name)},
    ]:
        with tf.Graph().as_default(), tf.device(tf.train.replica_device_setter(2, **options)):
            for name in ["", "/job:moon", "/job:ps/task:5", "/cpu:1", "/job:ps", "/task:1"]:
                with tf.device(name):
                    variable = tf.Variable(1.0)
                    print(variable.device, variable.initial_value.device, tf.no_op().device)


def case_server_arguments():
    raises("two jobs", lambda: tf.train.Server({"a": ["localhost:0"], "b": ["localhost:0"]}))
    raises("two tasks", lambda: tf.train.Server({"a": ["localhost:0", "localhost:0"]}))
    raises("no such task", lambda: tf.train.Server({"a": ["localhost:0"]}, task_index=3))
    raises("no port", lambda: tf.train.Server({"a": ["localhost"]}))
    raises("protocol", lambda: tf.train.Server({"a": ["localhost:0"]}, protocol="pigeon"))
    raises("number", lambda: tf.train.Server(3))


def case_local_server_keeps_variables():
    server = tf.train.Server.create_local_server()
    print(server.target.rpartition(":")[0], server.server_def.job_name, server.server_def.protocol)
    variable = tf.Variable(1)
    queue = tf.FIFOQueue(3, tf.int32, shared_name="shared")
    with tf.Session(server.target) as sess:
        sess.run([variable.initializer, queue.enqueue(4)])
        print(sess.list_devices()[0].name)
    with tf.Session(server.target) as sess:
        show("kept", sess.run([variable.assign_add(2), queue.dequeue()]))
    tf.Session.reset(server.target)
    with tf.Session(server.target) as sess:
        raises("after reset", lambda: sess.run(variable))


def case_sync_replicas_arguments():
    variable, step = tf.Variable([1.0, 2.0]), tf.train.get_or_create_global_step()
    optimizer = tf.train.SyncReplicasOptimizer(tf.train.MomentumOptimizer(0.1, 0.9), 3, 2)
    gradients = optimizer.compute_gradients(tf.reduce_sum(variable * variable))
    raises("runner", optimizer.get_chief_queue_runner)
    raises("tokens", optimizer.get_init_tokens_op)
    raises("hook", optimizer.make_session_run_hook(True).begin)
    raises("no step", lambda: optimizer.apply_gradients(gradients))
    raises("no pairs", lambda: optimizer.apply_gradients([], step))
    print(optimizer.apply_gradients(gradients, step).op.type, optimizer.get_name(), optimizer.get_slot_names())
    print([v.name for v in tf.global_variables() + tf.local_variables() + optimizer.variables()])
    raises("too few tokens", lambda: optimizer.get_init_tokens_op(0))
