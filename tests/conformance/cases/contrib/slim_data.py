"""slim's decoder of Examples, and the paths by which programs import slim's parts."""

import numpy as np
import tensorflow as tf
from probe import show

slim = tf.contrib.slim


def case_decoder_handles_tensors_boxes_and_images():
    handlers = slim.tfexample_decoder
    features = {key: tf.VarLenFeature(tf.float32) for key in ("ymin", "xmin", "ymax", "xmax")}
    features.update({key: tf.FixedLenFeature([], tf.string) for key in ("image/encoded", "image/format")})
    decoder = handlers.TFExampleDecoder(features, {
        "image": handlers.Image(shape=[2, 2, 3]),
        "boxes": handlers.BoundingBox(),
        "column": handlers.Tensor("ymin", shape=[2, 1]),
        "format": handlers.ItemHandlerCallback("image/format", lambda parsed: parsed["image/format"]),
    })
    pixels = np.arange(12, dtype="uint8").reshape(2, 2, 3)
    with tf.Session() as sess:
        for kind, content in [(b"raw", pixels.tobytes()), (b"png", sess.run(tf.image.encode_png(pixels)))]:
            example = tf.train.Example()
            for number, key in enumerate(["ymin", "xmin", "ymax", "xmax"]):
                example.features.feature[key].float_list.value.extend([number, 0.5])
            example.features.feature["image/encoded"].bytes_list.value.append(content)
            example.features.feature["image/format"].bytes_list.value.append(kind)
            for item, value in zip(decoder.list_items(), sess.run(decoder.decode(example.SerializeToString()))):
                show(item, value)


def case_internal_paths_give_the_public_objects():
    from tensorflow.contrib.framework.python.ops import add_arg_scope, variables
    from tensorflow.contrib.layers.python.layers import initializers, utils
    from tensorflow.contrib.layers.python.layers.layers import layer_norm
    from tensorflow.contrib.learn.python.learn.datasets.mnist import read_data_sets
    from tensorflow.contrib.losses.python.losses import loss_ops
    from tensorflow.contrib.slim.python.slim import learning
    from tensorflow.contrib.slim.python.slim.nets.inception_v3 import inception_v3
    from tensorflow.examples.tutorials.mnist import input_data

    print(add_arg_scope is slim.add_arg_scope, variables.model_variable is slim.model_variable)
    print(initializers.xavier_initializer is slim.xavier_initializer, layer_norm is slim.layer_norm)
    print(utils.last_dimension is slim.utils.last_dimension, learning.train is slim.learning.train)
    print(loss_ops.log_loss is slim.losses.log_loss, read_data_sets is input_data.read_data_sets)
    print(inception_v3.default_image_size)


def case_provider_feeds_a_prefetch_queue():
    with tf.python_io.TFRecordWriter("data-0.tfrecord") as writer:
        for label in range(3):
            example = tf.train.Example()
            example.features.feature["label"].int64_list.value.append(label)
            writer.write(example.SerializeToString())
    handlers = slim.tfexample_decoder
    decoder = handlers.TFExampleDecoder({"label": tf.FixedLenFeature([], tf.int64)}, {"y": handlers.Tensor("label")})
    dataset = slim.dataset.Dataset("data-*.tfrecord", tf.TFRecordReader, decoder, 3, {}, num_classes=3)
    provider = slim.dataset_data_provider.DatasetDataProvider(dataset, shuffle=False)
    print(sorted(provider.list_items()), provider.num_samples(), dataset.num_classes)
    label = slim.prefetch_queue.prefetch_queue(provider.get(["y"])).dequeue()
    with tf.Session() as sess, slim.queues.QueueRunners(sess):
        show("labels", [sess.run(label) for _ in range(5)])
