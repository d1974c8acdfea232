import os

import tensorflow as tf

from tests.sweep import raw, sweep


def after(op, build):
    with tf.control_dependencies([op]):
        return build()


def old_queue(kind, x):
    handle = raw(kind, component_types=[tf.float32], shapes=[[2]], capacity=9)()
    element = [tf.constant(1, tf.int64), x] if kind == "PriorityQueue" else [x]
    types = {"component_types": [part.dtype for part in element]}
    one = raw("QueueEnqueue")(handle, element)
    more = after(one, lambda: raw("QueueEnqueueMany")(handle, [tf.stack([part] * 3) for part in element]))
    size = after(more, lambda: raw("QueueSize")(handle))
    close = after(size, lambda: raw("QueueClose")(handle))
    with tf.control_dependencies([close]):
        batches = [raw(op, **types)(handle, 1) for op in ["QueueDequeueMany", "QueueDequeueUpTo"]]
        return size, raw("QueueIsClosed")(handle), raw("QueueDequeue", **types)(handle), batches


def old_reader(path):
    reader, queue = raw("WholeFileReader")(), raw("FIFOQueue", component_types=[tf.string])()
    steps = [raw("ReaderReset")(reader), raw("QueueEnqueueMany")(queue, [tf.constant([path] * 2)])]
    with tf.control_dependencies(steps):
        key = raw("ReaderRead")(reader, queue)[0]
    keys = after(key, lambda: raw("ReaderReadUpTo")(reader, queue, 2)[0])
    state = after(keys, lambda: raw("ReaderSerializeState")(reader))
    with tf.control_dependencies([raw("ReaderRestoreState")(reader, state)]):
        return raw("ReaderNumRecordsProduced")(reader), raw("ReaderNumWorkUnitsCompleted")(reader)


def old_accumulator(x):
    handle = raw("ConditionalAccumulator", dtype=tf.float32, shape=[2])()
    step = raw("AccumulatorSetGlobalStep")(handle, 1)
    added = after(step, lambda: raw("AccumulatorApplyGradient")(handle, 1, x))
    count = after(added, lambda: raw("AccumulatorNumAccumulated")(handle))
    return count, raw("AccumulatorTakeGradient", dtype=tf.float32)(handle, count)


def fake_queue(x):
    return raw("QueueSize")(raw("FakeQueue")(tf.PaddingFIFOQueue(1, [x.dtype], [[None]]).queue_ref))


PLAIN = {"gradients": 0, "ops": False, "shapes": ("known",)}

for kind in ["FIFOQueue", "PaddingFIFOQueue", "RandomShuffleQueue", "PriorityQueue"]:
    sweep(kind, lambda x, kind=kind: old_queue(kind, x), [[2]], **PLAIN)
sweep("WholeFileReader", old_reader, [os.devnull], **PLAIN)
sweep("ConditionalAccumulator", old_accumulator, [[2]], **PLAIN)
sweep("FakeQueue", fake_queue, [[2]], **PLAIN)
