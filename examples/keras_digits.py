"""Train a Keras model on scikit-learn's 8x8 digits, and keep its best weights. A TensorFlow 1 script.

evergraph run examples/keras_digits.py --epochs 20
"""

import argparse
import os
import tempfile

import numpy as np
import tensorflow as tf
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from tensorflow.keras import callbacks, layers, models

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--epochs", type=int, default=12)
epochs = parser.parse_args().epochs

digits = load_digits()
train_images, test_images, train_labels, test_labels = train_test_split(
    digits.images[..., None] / 16, digits.target, test_size=0.25, random_state=0, stratify=digits.target
)

tf.set_random_seed(0)
np.random.seed(0)
model = models.Sequential(
    [
        layers.Conv2D(16, 3, padding="same", activation="relu", input_shape=(8, 8, 1)),
        layers.Conv2D(32, 3, padding="same", activation="relu"),
        layers.MaxPooling2D(),
        layers.Flatten(),
        layers.Dropout(0.3),
        layers.Dense(10, activation="softmax"),
    ]
)
model.compile(tf.keras.optimizers.Adam(0.005), "sparse_categorical_crossentropy", metrics=["accuracy"])
model.summary()

with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "best.ckpt")
    keep_best = callbacks.ModelCheckpoint(path, save_best_only=True, save_weights_only=True)
    watchers = [keep_best, callbacks.EarlyStopping(patience=3)]
    model.fit(train_images, train_labels, epochs=epochs, validation_split=0.1, callbacks=watchers, verbose=2)
    model.load_weights(path)

loss, accuracy = model.evaluate(test_images, test_labels, verbose=0)
print(f"test loss {loss:.4f}  test accuracy {accuracy:.2%}")
