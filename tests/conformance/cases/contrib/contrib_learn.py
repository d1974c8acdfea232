"""Vocabularies, and MNIST from local files."""

import gzip
import struct

import numpy as np
import tensorflow as tf
from probe import raises, show
from tensorflow.contrib import learn
from tensorflow.examples.tutorials.mnist import input_data

DOCUMENTS = ["The cat sat, the cat ran", "HTTPServer it's a-b NASA ABC1 myCamelCase CamelCase", "café b a a b cat ran"]


def case_vocabulary_processor():
    for frequency in (0, 1):
        processor = learn.preprocessing.VocabularyProcessor(5, frequency)
        rows = list(processor.fit_transform(DOCUMENTS))
        show("rows", rows)
        processor.save("vocab")
        restored = learn.preprocessing.VocabularyProcessor.restore("vocab")
        print(ascii(sorted(restored.vocabulary_._mapping.items())), len(restored.vocabulary_))
        show("new", list(restored.transform(["ran dog cat"])))
        print(ascii(list(restored.reverse(rows))))
    print(learn.ModeKeys.TRAIN, learn.ModeKeys.EVAL, learn.ModeKeys.INFER)


def case_mnist_batches_follow_the_seed():
    for part, count in [("train", 7), ("t10k", 2)]:
        with gzip.open(part + "-images-idx3-ubyte.gz", "wb") as file:
            file.write(struct.pack(">4i", 2051, count, 2, 2) + bytes(range(4 * count)))
        with gzip.open(part + "-labels-idx1-ubyte.gz", "wb") as file:
            file.write(struct.pack(">2i", 2049, count) + bytes(range(count)))
    tf.set_random_seed(4)
    for options in [{}, {"one_hot": True, "reshape": False, "dtype": tf.uint8, "seed": 2}]:
        mnist = input_data.read_data_sets(".", validation_size=2, **options)
        show("test", mnist.test.images)
        for _ in range(3):
            images, labels = mnist.train.next_batch(3)
            show("images", images)
            show("labels", labels)
        print(mnist.train.epochs_completed, mnist.validation.num_examples, np.random.randint(100))
    raises("validation", lambda: input_data.read_data_sets("."), "Validation size")
