"""What sessions share through a server, and where a cluster puts it."""

import tensorflow as tf
from probe import raises, show

from tests.ports import free_port

SERVERS = []  # 1.15.5 cannot stop them.


def cluster(config=None, **counts):
    """The targets of new servers, by job."""
    spec = {job: ["localhost:%d" % free_port() for _ in range(count)] for job, count in counts.items()}
    servers = {job: [tf.train.Server(spec, job, task, config=config) for task in range(counts[job])] for job in spec}
    SERVERS.append(servers)
    return {job: [server.target for server in servers[job]] for job in spec}


def once(target, fetch, config=None):
    with tf.Session(target, config=config) as sess:
        return sess.run(fetch, options=tf.RunOptions(timeout_in_ms=20000))


def case_tables_outlast_sessions():
    (target,) = cluster(worker=1)["worker"]
    keys = tf.constant([1, 2], tf.int64)
    tables = {
        "mutable": tf.contrib.lookup.MutableHashTable(tf.int64, tf.int64, -1),
        "unsaved": tf.contrib.lookup.MutableHashTable(tf.int64, tf.int64, -1, checkpoint=False),
        "dense": tf.lookup.experimental.DenseHashTable(tf.int64, tf.int64, -1, -2, -3),
    }
    for label, table in tables.items():
        once(target, table.insert(keys, keys * 10))
        show(label, once(target, table.lookup(keys)))
    with open("words", "w") as file:
        file.write("a\nb\n")
    fixed = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, keys * 5), -1)
    words = tf.contrib.lookup.index_table_from_file("words")
    for _ in range(2):
        once(target, tf.tables_initializer())
        show("fixed", once(target, [fixed.lookup(keys)[1], words.lookup(tf.constant("b"))]))
    tf.Session.reset(target)
    show("after reset", once(target, tables["mutable"].lookup(keys)))
    raises("after reset", lambda: once(target, fixed.lookup(keys)))


def case_readers_and_staging_areas_outlast_sessions():
    (target,) = cluster(worker=1)["worker"]
    area = tf.contrib.staging.StagingArea([tf.int32])
    once(target, area.put([tf.constant(4)]))
    show("staged", once(target, area.size()))
    with open("lines", "w") as file:
        file.write("a\nb\nc\n")
    for name in "", "reader":
        files = tf.FIFOQueue(5, tf.string, (), shared_name="files" + name)
        once(target, files.enqueue_many([["lines"] * 2]))
        line = tf.raw_ops.ReaderReadV2(reader_handle=tf.raw_ops.TextLineReaderV2(shared_name=name), queue_handle=files.queue_ref)[1]
        show("reader", [once(target, line) for _ in range(2)])
    private = tf.FIFOQueue(5, tf.int32)
    once(target, private.enqueue(1))
    show("queue without a shared name", once(target, private.size()))


def case_iterators_with_a_shared_name_outlast_sessions():
    (target,) = cluster(worker=1)["worker"]
    rows = tf.data.Dataset.range(100).map(lambda x: x * 2).prefetch(1)
    shared, private = (tf.data.make_initializable_iterator(rows, name) for name in ("rows", None))
    once(target, [shared.initializer, private.initializer])
    following = shared.get_next()
    show("shared", [once(target, following) for _ in range(5)])
    raises("private", lambda: once(target, private.get_next()))
    following = tf.data.make_one_shot_iterator(rows).get_next()
    show("one shot", [once(target, following) for _ in range(2)])


def holders(targets, variable):
    """The tasks that have a value for a variable of this name."""
    found = []
    for job in sorted(targets):
        for task in range(len(targets[job])):
            with tf.Graph().as_default(), tf.device("/job:%s/task:%d" % (job, task)):
                if once(targets[job][task], tf.is_variable_initialized(tf.Variable(0, name=variable.op.name, use_resource=variable.op.type == "VarHandleOp"))):
                    found.append((job, task))
    return found


def case_where_variables_live():
    targets = cluster(ps=2, worker=2)
    soft = tf.ConfigProto(allow_soft_placement=True)
    only_second = tf.ConfigProto(device_filters=["/job:ps/task:1", "/job:worker/task:1"])
    for number, (config, device) in enumerate(
        [(None, name) for name in ("", "/job:worker", "/job:ps", "/task:0", "/task:1", "/cpu:0")]
        + [(only_second, "/job:ps"), (soft, "/job:ps/task:1/gpu:3"), (soft, "/job:ps/task:5"), (soft, "/job:moon")]
        + [(only_second, "/job:ps/task:0")]
    ):
        with tf.Graph().as_default(), tf.device(device):
            variable = tf.Variable(1, name="v%d" % number)
            raises(repr(device), lambda: once(targets["worker"][1], variable.initializer, config))
            print(holders(targets, variable))


def case_a_variable_without_a_device_goes_where_it_is_changed():
    targets = cluster(ps=1, worker=2)
    for use_resource in False, True:
        for number, device in enumerate(["", "/job:worker", "/job:ps"]):
            with tf.Graph().as_default():
                with tf.device(device):
                    variable = tf.Variable(1, name="v%d%d" % (use_resource, number), use_resource=use_resource)
                with tf.device("/job:worker/task:1"):
                    variable.assign_add(1)
                once(targets["worker"][0], variable.initializer)
                print(use_resource, repr(device), holders(targets, variable))


def case_a_server_s_config_holds_for_its_sessions():
    config = tf.ConfigProto(device_count={"CPU": 2}, allow_soft_placement=True)
    targets = cluster(config, ps=1, worker=1)
    for target in targets["worker"][0], targets["worker"][0].replace("localhost", "127.0.0.1"):
        for own in None, tf.ConfigProto(device_count={"CPU": 3}):
            with tf.Graph().as_default(), tf.Session(target, config=own) as sess:
                print(sorted(device.name for device in sess.list_devices() if device.device_type == "CPU"))
                with tf.device("/cpu:7"):
                    raises("soft", lambda: sess.run(tf.Variable(1).initializer))


def case_a_server_s_timeout_holds_for_its_sessions():
    (target,) = cluster(tf.ConfigProto(operation_timeout_in_ms=200), worker=1)["worker"]
    with tf.Session(target) as sess:
        raises("waiting", lambda: sess.run(tf.FIFOQueue(1, tf.int32).dequeue()))
