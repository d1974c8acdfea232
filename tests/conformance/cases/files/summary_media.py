"""Image, audio and tensor summaries, and what writers do with them."""

import os

import numpy as np
import tensorflow as tf
from probe import data, raises, show


def evaluate(summary):
    with tf.Session() as sess:
        return tf.Summary.FromString(sess.run(summary)).value


def early(op_type, values, **attrs):
    """An op that only the graphs of early versions hold."""
    inputs = {"input%d" % position: tf.constant(value) for position, value in enumerate(values)}
    graph_def = tf.GraphDef(node=[tf.NodeDef(name="old", op=op_type, input=sorted(inputs), attr=attrs)])
    return tf.import_graph_def(graph_def, inputs, ["old:0"])[0]


def case_image_tags_and_sizes():
    for limit, channels in [(1, 1), (2, 3), (5, 4)]:
        for value in evaluate(tf.summary.image("pictures", data(3, 2, 5, channels), limit)):
            image = value.image
            print(value.tag, image.height, image.width, image.colorspace, image.encoded_image_string[:4])
    raises("two channels", lambda: evaluate(tf.summary.image("a", data(1, 2, 2, 2))), "last dim")
    raises("no batch", lambda: evaluate(tf.summary.image("a", data(2, 2, 1))))
    raises("no rows", lambda: evaluate(tf.summary.image("a", data(1, 0, 2, 1))))
    raises("integers", lambda: tf.summary.image("a", tf.zeros([1, 2, 2, 1], tf.int32)))


def case_audio_is_sixteen_bit_wav():
    samples = np.float32([[0, 0.5, -1, 2, 0.00005, -0.00002]])
    for summary in [
        tf.summary.audio("mono", samples, 8000),
        tf.summary.audio("stereo", samples.reshape(1, 3, 2), 44100.0, max_outputs=1, family="clips"),
        early("AudioSummary", ["old", samples], sample_rate=tf.AttrValue(f=100.0)),
    ]:
        value, = evaluate(summary)
        print(value.tag, value.audio.num_channels, value.audio.length_frames, value.audio.encoded_audio_string)
    raises("no rate", lambda: evaluate(tf.summary.audio("a", samples, 0)), "sample_rate")


def case_tensor_summaries():
    value, = evaluate(tf.summary.tensor_summary("t", [[1, 2]], "about", display_name="shown"))
    print(value.tag, value.metadata.display_name, value.metadata.summary_description)
    show("tensor", tf.make_ndarray(value.tensor))
    print(evaluate(early("TensorSummary", [1.0], T=tf.AttrValue(type=tf.float32.as_datatype_enum)))[0].node_name)


def case_histograms_of_few_values():
    for values in [np.zeros(0), [7], np.float16([1e-3, -1e4]), [3e30]]:
        histogram = evaluate(tf.summary.histogram("h", values))[0].histo
        print(histogram.num, list(histogram.bucket), list(histogram.bucket_limit))


def case_op_names():
    with tf.name_scope("outer"):
        first = tf.summary.scalar("/a b", 1.0)
        tf.summary.merge([first, tf.summary.histogram("h", [1.0], family="f")], ["kept"], "m m")
        tf.summary.text("t", tf.constant("words"))
        tf.summary.merge_all()
    print([op.name for op in tf.get_default_graph().get_operations()], tf.get_collection("kept"))
    raises("no summary", lambda: evaluate(tf.summary.merge(["zzz"])), "parse")


def case_metadata_is_written_once_for_each_tag():
    with tf.Session() as sess, tf.summary.FileWriter("logs", filename_suffix=".run") as writer:
        text = sess.run(tf.summary.text("t", tf.constant("words")))
        for step in np.arange(2):
            writer.add_summary(text, step)
        raises("no graph", lambda: writer.add_graph(sess))
    name, = os.listdir(writer.get_logdir())
    print(name.startswith("events.out.tfevents."), name.endswith(".run"))
    for event in list(tf.train.summary_iterator("logs/" + name))[1:]:
        print(event.step, event.summary.value[0].HasField("metadata"))


def case_cache_shares_writers():
    first = tf.summary.FileWriterCache.get("logs")
    print(first is tf.summary.FileWriterCache.get("logs"), first is tf.summary.FileWriterCache.get("other"))
    tf.summary.FileWriterCache.clear()
    print(first is tf.summary.FileWriterCache.get("logs"))
