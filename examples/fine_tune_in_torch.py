"""Train a classifier in TensorFlow 1, save it, and fine-tune the checkpoint in PyTorch on mirrored digits."""

import os
import tempfile

import numpy as np
import torch
from sklearn.datasets import load_digits

import evergraph
from evergraph import tf

digits = load_digits()
images, labels = (digits.images / 16).astype(np.float32), digits.target
TRAIN, TEST = slice(0, 1400), slice(1400, None)


def write_checkpoint(folder):
    """Stands in for the old project that left a checkpoint behind."""
    with tf.Graph().as_default(), tf.Session() as session:
        tf.set_random_seed(0)
        x = tf.placeholder(tf.float32, [None, 8, 8], name="images")
        hidden = tf.layers.dense(tf.layers.flatten(x), 64, tf.nn.relu)
        logits = tf.identity(tf.layers.dense(hidden, 10), name="logits")
        step = tf.train.AdamOptimizer(0.01).minimize(
            tf.losses.sparse_softmax_cross_entropy(labels[TRAIN], logits)
        )
        session.run(tf.global_variables_initializer())
        for _ in range(100):
            session.run(step, {x: images[TRAIN]})
        return tf.train.Saver().save(session, os.path.join(folder, "model"))


def accuracy(model, inputs):
    return (model(inputs[TEST]).argmax(1).numpy() == labels[TEST]).mean()


with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
    checkpoint = write_checkpoint(folder)
    tf.train.import_meta_graph(checkpoint + ".meta").restore(session, checkpoint)
    model = evergraph.to_torch(session, "images:0", "logits:0")

mirrored = torch.from_numpy(images).flip(2)
print("parameters:", [name for name, _ in model.named_parameters()])
print(f"mirrored digits, before fine-tuning: {accuracy(model, mirrored):.1%}")
optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
for _ in range(100):
    optimizer.zero_grad()
    torch.nn.functional.cross_entropy(model(mirrored[TRAIN]), torch.from_numpy(labels[TRAIN])).backward()
    optimizer.step()
print(f"mirrored digits, after fine-tuning: {accuracy(model, mirrored):.1%}")
