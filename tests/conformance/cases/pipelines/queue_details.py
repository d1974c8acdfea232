"""Queues, readers, accumulators and batching beyond their common uses."""

import gzip
from pathlib import Path

import numpy as np
import tensorflow as tf
from probe import names, raises, show


def say(*values):
    print(*tf.nest.map_structure(lambda value: np.asarray(value).tolist(), values))


def drain(fetches):
    with tf.train.MonitoredSession() as sess:
        while True:
            say(sess.run(fetches))


def case_seeded_shuffle_and_priorities():
    tf.set_random_seed(5)
    for options in [{"seed": 3}, {}, {"shared_name": "shared"}]:
        queue = tf.RandomShuffleQueue(20, 2, tf.int32, [[]], **options)
        with tf.Session() as sess:
            sess.run(queue.enqueue_many([list(range(10))]))
            say(sess.run(queue.dequeue_many(8)), sess.run(queue.close()), sess.run(queue.dequeue_up_to(5)))
            raises("closed twice", lambda: sess.run(queue.close()))
            say(sess.run(queue.is_closed()))
    ranked, sess = tf.PriorityQueue(5, [tf.string], [[]]), tf.Session()
    sess.run(ranked.enqueue_many([[3, -1, 2], ["c", "a", "b"]]))
    print([part.tolist() for part in sess.run(ranked.dequeue_many(3))])


def case_one_run_fills_and_drains():
    first, second = tf.FIFOQueue(1, tf.int32, [[]]), tf.FIFOQueue(1, tf.int32, [[]])
    sess = tf.Session(config=tf.ConfigProto(operation_timeout_in_ms=5000))
    sess.run(second.enqueue(1))
    say(sess.run([second.enqueue(2), second.dequeue()]))
    say(sess.run([first.dequeue(), first.enqueue(second.dequeue() * 10)]))
    say(sess.run([first.enqueue_many([[1, 2, 3]]), first.dequeue_many(3)]))
    sess.run(tf.QueueBase.from_list(1, [first, second]).enqueue(9))
    say(sess.run([first.size(), second.size()]))
    fed = tf.placeholder(tf.int32)
    raises("shape", lambda: sess.run(first.enqueue(fed), {fed: [1]}), "Shape mismatch")


def case_text_files_as_people_save_them():
    texts = [
        b"a\r\nb\r\n",
        b"a\rb\r",
        b"\xef\xbb\xbfa,1\n",
        b"caf\xc3\xa9\ncaf\xe9",
        b"\n\na\n\n",
        b"",
        b"a\r\r\n\r",
    ]
    for number, text in enumerate(texts):
        Path("%d.txt" % number).write_bytes(text)
    files = tf.train.string_input_producer(tf.train.match_filenames_once("*.txt"), 1, shuffle=False)
    drain(list(tf.TextLineReader().read_up_to(files, 3)))


def case_readers_hop_count_and_reset():
    Path("a.gz").write_bytes(gzip.compress(b"HabcdefgFF"))
    reader = tf.FixedLengthRecordReader(3, 1, 2, 2, encoding="GZIP")
    drain(list(reader.read(tf.train.string_input_producer(["a.gz"], 1))))
    queue, reader, sess = tf.FIFOQueue(5, tf.string), tf.IdentityReader(), tf.Session()
    counts = [reader.num_records_produced(), reader.num_work_units_completed()]
    sess.run(queue.enqueue_many([["x", "missing"]]))
    say(sess.run(reader.read(queue)).key, sess.run(counts))
    state = sess.run(reader.serialize_state())
    say(sess.run(reader.reset()), sess.run(counts), sess.run(reader.restore_state(state)), sess.run(counts))
    raises("no file", lambda: sess.run(tf.WholeFileReader().read(queue)))
    raises("no state", lambda: sess.run(tf.TFRecordReader().serialize_state()))


def case_sparse_and_filtered_batches():
    n = tf.train.range_input_producer(6, 1, shuffle=False).dequeue()
    wide = tf.cast(n, tf.int64)
    sparse = tf.SparseTensor([[wide]], [n], [wide + 1])
    batch = tf.train.maybe_batch({"n": n, "s": sparse}, n > 0, 2, allow_smaller_final_batch=True)
    drain([batch["n"], tf.sparse.to_dense(batch["s"])])
    tf.reset_default_graph()
    rows = tf.train.limit_epochs(tf.constant([1, 2, 3]), 2)
    sparse = tf.SparseTensor([[0, 0], [2, 1]], [7, 8], [3, 2])
    dense, sparse = tf.train.maybe_batch_join([[rows, sparse]], rows > 1, 2, enqueue_many=True)
    drain([dense, tf.sparse.to_dense(sparse)])


def case_builders_add_the_same_ops():
    row = tf.train.slice_input_producer([[1, 2]], 2)
    tf.train.shuffle_batch(row, 2, 10, 3)
    tf.train.maybe_batch(row, row[0] > 1, 2)
    tf.train.string_input_producer(["a"])
    tf.train.input_producer([1.0])
    print(len(tf.get_default_graph().get_operations()), names(tf.get_collection("summaries")))
    print(names(tf.get_collection("queue_runners")))


def case_runners_survive_export():
    tf.identity(tf.train.batch([tf.train.limit_epochs(tf.constant(4), 2)], 2), "out")
    stored = tf.train.export_meta_graph()
    tf.reset_default_graph()
    tf.train.import_meta_graph(stored, import_scope="copy")
    drain("copy/out:0")


def case_accumulators_and_staging():
    dense, sess = tf.ConditionalAccumulator(tf.float32, [2]), tf.Session()
    sess.run(dense.set_global_step(1))
    for step in range(3):
        sess.run(dense.apply_grad([1.0, step], step))
    say(sess.run(dense.num_accumulated()), sess.run(dense.take_grad(2)))
    sparse = tf.SparseConditionalAccumulator(tf.float32, [4, 1])
    sess.run([sparse.apply_grad([0, 2], [[1.0], [2.0]]), sparse.apply_grad([2], [[4.0]], [4, 1])])
    print([part.tolist() for part in sess.run(sparse.take_grad(2))])
    area = tf.contrib.staging.StagingArea([tf.int32, tf.string], capacity=1)
    sess.run(area.put([tf.constant(1), tf.constant("a")]))
    say(
        sess.run(area.peek(0)),
        sess.run([area.put([tf.constant(2), tf.constant("b")]), area.get()]),
        sess.run(area.size()),
    )
    say(
        sess.run(area.clear()),
        sess.run(area.size()),
        type(tf.contrib.staging.StagingArea([tf.int32]).get()).__name__,
    )


def case_buckets_hold_similar_lengths():
    n = tf.train.range_input_producer(6, 1, shuffle=False).dequeue()
    lengths, (rows,) = tf.contrib.training.bucket_by_sequence_length(
        n, [tf.range(n)], 2, [4], dynamic_pad=True
    )
    batches = []
    with tf.train.MonitoredSession() as sess:
        while True:
            batches.append([part.tolist() for part in sess.run([lengths, rows])])
    print(rows.shape, sorted(batches), type(tf.contrib.training.bucket([n], n, 2, 2)[1]).__name__)


def case_train_then_evaluate():
    training = tf.contrib.training
    w = tf.Variable(8.0, name="w", use_resource=True)
    optimizer, clip = tf.train.GradientDescentOptimizer(0.5), training.clip_gradient_norms_fn(2.0)
    step = training.create_train_op(tf.square(w), optimizer, transform_grads_fn=clip)
    hooks = [tf.train.StopAtStepHook(3), tf.train.ProfilerHook(1, output_dir="run")]
    show("loss", training.train(step, "run", hooks=hooks))
    print(sorted(tf.gfile.Glob("run/timeline*")))
    tf.reset_default_graph()
    w = tf.Variable(0.0, name="w")
    count = training.get_or_create_eval_step()
    hooks = [training.StopAfterNEvalsHook(4)]
    options = {"eval_ops": w, "final_ops": [w, count], "hooks": hooks, "max_number_of_evaluations": 1}
    say(training.evaluate_repeatedly("run", **options))


def case_monitored_session_recovers():
    calls = []

    def step(step_context):
        calls.append(step_context.run_with_hooks(increment))
        if len(calls) == 2:
            raise tf.errors.AbortedError(None, None, "preempted")

    increment = tf.assign_add(tf.Variable(0), 1)
    with tf.train.MonitoredSession() as sess:
        for _ in range(3):
            sess.run_step_fn(step)
    say(calls)


def case_a_queue_op_refuses_a_timeout_of_its_own():
    queue = tf.FIFOQueue(3, tf.float32, [()])
    session, given = tf.Session(), {"handle": queue.queue_ref, "timeout_ms": 5}
    session.run(queue.enqueue(1.0))
    raises("enqueue", lambda: session.run(tf.raw_ops.QueueEnqueueV2(components=[1.0], **given)))
    raises("dequeue", lambda: session.run(tf.raw_ops.QueueDequeueV2(component_types=[tf.float32], **given)))
