"""What programs do with standalone Keras, in words that every release takes.

`jobs.py [NAME...]` runs them in the current folder, and writes each one's error, or null, to `outcomes.json`.
"""

import csv
import glob
import io
import json
import multiprocessing
import os
import pickle
import sys
import traceback
import unittest
from unittest import mock

import h5py
import keras
import numpy as np
import tensorflow as tf
from keras import backend as K, callbacks, layers, models
from numpy.testing import assert_allclose, assert_array_equal

RELEASE = tuple(map(int, keras.__version__.split(".")[:3]))
EPOCHS = "epochs" if RELEASE >= (2,) else "nb_epoch"
X = np.random.RandomState(0).rand(12, 3).astype("float32")
Y = (X[:, :1] > 0.5).astype("float32")
refused = unittest.TestCase().assertRaisesRegex


def compiled(*middle, units=4):
    first = layers.Dense(units, input_shape=(3,), name="first")
    model = models.Sequential([first, *middle, layers.Dense(1), layers.Activation("sigmoid")])
    model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
    return model


def fit(model, x=X, y=Y, epochs=2, **options):
    return model.fit(x, y, batch_size=4, verbose=0, **{EPOCHS: epochs}, **options).history


def job_training_lowers_the_loss_of_convolutions_and_recurrences():
    model = models.Sequential([layers.Embedding(5, 4, input_length=6), layers.Conv1D(4, 3)])
    for layer in (layers.BatchNormalization(), layers.LSTM(4), layers.Dropout(0.01), layers.Dense(1)):
        model.add(layer)
    model.compile(keras.optimizers.Adam(0.02), "mse")
    losses = fit(model, np.arange(72).reshape(12, 6) % 5, Y * 0 + 2, epochs=8)["loss"]
    assert losses[-1] < losses[0] / 2, losses


def job_an_interrupted_save_leaves_the_earlier_file():
    model = compiled()
    for save, name in ((model.save, "whole.h5"), (model.save_weights, "whole_weights.h5")):
        save(name)
        saved = model.get_weights()
        model.set_weights([each + 1 for each in saved])
        interrupted = mock.patch.object(h5py.Group, "create_dataset", side_effect=KeyboardInterrupt("stop"))
        with interrupted, refused(KeyboardInterrupt, "stop"):
            save(name)
        with mock.patch("builtins.input", return_value="n"), mock.patch("six.moves.input", return_value="n"):
            save(name, overwrite=False)
        reader = compiled()
        reader.load_weights(name)
        assert_array_equal(reader.get_weights()[0], saved[0])

        save(name)
        reader.load_weights(name)
        assert_array_equal(reader.get_weights()[0], saved[0] + 1)
    assert not glob.glob(".whole*")


def job_accuracy_is_read_under_either_name():
    seen = []
    reader = callbacks.LambdaCallback(
        on_epoch_end=lambda _, logs: seen.append(logs["acc"] - logs["accuracy"])
    )
    saver = callbacks.ModelCheckpoint("{val_acc:.1f}-{val_accuracy:.1f}.h5")
    history = fit(compiled(), validation_split=0.25, callbacks=[reader, saver])
    assert history["acc"] == history["accuracy"] and seen == [0, 0]
    assert os.path.exists("{0:.1f}-{0:.1f}.h5".format(history["val_acc"][-1]))
    assert len(history) == 4 and b"evergraph" not in pickle.dumps(history)
    with refused(KeyError, "other_acc"):
        history["other_acc"]


def job_calls_of_other_releases_work():
    model = compiled()
    model.compile(keras.optimizers.SGD(learning_rate=0.25), "mse")
    assert K.get_value(model.optimizer.learning_rate) == 0.25
    assert K.image_dim_ordering() == "tf" and K.tf.__version__ == tf.__version__
    if RELEASE >= (2, 0, 8):
        from keras.applications.imagenet_utils import _obtain_input_shape
        from keras.applications.mobilenet import relu6

        assert _obtain_input_shape((5, 5, 3), 9, 3, "channels_last", False) == (5, 5, 3)
        assert K.eval(relu6(K.constant([-1, 2, 7]))).tolist() == [0, 2, 6]
        before = model.evaluate(X, Y, verbose=0)
        assert_allclose(model.evaluate(((X, Y) for _ in range(99)), steps=1), before, rtol=1e-6)
        assert_allclose(model.predict((X for _ in range(99)), steps=1), model.predict(X))
        losses = model.fit(((X, Y) for _ in range(99)), steps_per_epoch=1, epochs=2, verbose=0).history[
            "loss"
        ]
        assert_allclose(losses[0], before, rtol=1e-5)
        assert losses[1] < losses[0]


def job_attributes_that_became_private_are_read():
    first, last = keras.layers.Input((3,)), keras.layers.Dense(2)
    last(first)
    model = keras.models.Model(first, last(first))
    assert model.input_layers == model.layers[:1] and model.output_layers == [last]
    assert (model.input_layers_node_indices, model.output_layers_node_indices) == ([0], [1])
    assert model.output_layers_tensor_indices == [0] and model.layers_by_depth[0] == [last]
    if not (2, 1, 3) <= RELEASE < (2, 2):
        assert [node.inbound_layers for node in last.inbound_nodes] == [model.layers[:1]] * 2
        assert len(model.container_nodes) == len(model.nodes_by_depth) == 2
    last.outbound_nodes = []  # as programs do after they pop a layer
    assert last.outbound_nodes == []


def job_callbacks_work_in_tf_keras():
    ends = []
    own = callbacks.LambdaCallback(on_batch_end=lambda batch, logs: ends.append(batch))
    model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=(3,))])
    model.compile("sgd", "mse")
    model.fit(X, Y, batch_size=4, verbose=0, validation_data=(X, Y), callbacks=[own])
    model.predict(X, callbacks=[own])
    assert ends == [0, 1, 2]


def job_losses_are_summed_in_float64():
    model = compiled()
    history = fit(model, validation_split=0.25, callbacks=[callbacks.CSVLogger("log.csv")])
    json.dumps([history["loss"], history["val_loss"], model.evaluate(X, Y, verbose=0)[0]])
    with open("log.csv") as file:
        assert [float(row["loss"]) for row in csv.DictReader(file)] == history["loss"]


def job_a_list_of_lists_is_the_rows_of_one_array():
    model = compiled()
    x, y = X.tolist(), Y.tolist()
    history = fit(model, x, y, validation_data=[x, y])
    assert_allclose(history["val_loss"][-1], model.evaluate(X, Y, verbose=0)[0], rtol=1e-5)
    assert_array_equal(model.predict([tuple(row) for row in x]), model.predict(X))
    with refused(ValueError, "list of Numpy arrays"):
        model.predict([X, X])


def job_a_saved_model_goes_on_training():
    model = compiled()
    fit(model, callbacks=[callbacks.ModelCheckpoint("model.h5")])
    loaded = models.load_model("model.h5")
    for each in (model, loaded):
        each.train_on_batch(X, Y)
    assert_allclose(loaded.predict(X), model.predict(X), rtol=1e-6)


def job_weights_load_in_order_and_by_name():
    model, in_order, by_name = compiled(), compiled(), compiled()
    model.save_weights("weights.h5")
    in_order.load_weights("weights.h5")
    by_name.load_weights("weights.h5", by_name=True)
    assert_array_equal(in_order.predict(X), model.predict(X))
    assert_array_equal(by_name.get_weights()[0], model.get_weights()[0])


def job_a_file_with_text_for_attributes_loads():
    model = compiled()
    model.save("text.h5")
    with h5py.File("text.h5", "a") as file:
        file.attrs["model_config"] = model.to_json()
    assert_array_equal(models.load_model("text.h5").predict(X), model.predict(X))


def job_a_model_passes_through_memory():
    model = compiled()
    if RELEASE >= (2, 2, 3):
        assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))
    if RELEASE >= (2, 2, 5):
        stream = io.BytesIO()
        model.save(stream)
        stream.seek(0)
        assert_array_equal(models.load_model(stream).predict(X), model.predict(X))
    with h5py.File("data.h5", "w") as file:
        file["x"] = X
    rows = keras.utils.io_utils.HDF5Matrix("data.h5", "x")
    assert_allclose(model.predict(rows), model.predict(X))


def job_json_and_yaml_give_the_same_model():
    model = compiled(layers.Reshape((2, 2)), layers.Flatten(), units=np.int64(4))
    for copy in (models.model_from_json(model.to_json()), models.model_from_yaml(model.to_yaml())):
        copy.set_weights(model.get_weights())
        assert_array_equal(copy.predict(X), model.predict(X))


def job_a_lambda_keeps_its_closure_and_defaults():
    scale = 3
    model = compiled(layers.Lambda(lambda x, shift=1: K.abs(x) * scale + shift, lambda shape: shape))
    model.save("lambda.h5")
    assert_array_equal(models.load_model("lambda.h5").predict(X), model.predict(X))


def job_tensorboard_gets_the_losses():
    board = callbacks.TensorBoard("board", histogram_freq=1)
    history = fit(compiled(), validation_data=(X, Y), callbacks=[board])
    events = [each for path in glob.glob("board/events*") for each in tf.train.summary_iterator(path)]
    values = [value for event in events for value in event.summary.value]
    assert_allclose([value.simple_value for value in values if value.tag == "loss"], history["loss"], 1e-6)
    assert any(value.HasField("histo") for value in values) and any(event.graph_def for event in events)


def batches():
    while True:
        yield X, Y


def job_generators_feed_from_threads_and_processes():
    model = compiled()
    words = ("nb_worker", "pickle_safe") if RELEASE < (2, 0, 6) else ("workers", "use_multiprocessing")
    steps = 2 if RELEASE >= (2,) else 2 * len(X)
    for options in (dict(zip(words, (1, False))), dict(zip(words, (2, True)))):
        before = model.evaluate(X, Y, verbose=0)[0]
        model.fit_generator(batches(), steps, 1, verbose=0, **options)
        assert model.evaluate_generator(batches(), steps, **options)[0] < before


if RELEASE >= (2, 0, 6):

    class Thirds(keras.utils.Sequence):
        def __len__(self):
            return 3

        def __getitem__(self, index):
            return X[index * 4 :][:4]

    def predict_in_order(model):
        for processes in (False, True):
            found = model.predict_generator(Thirds(), 3, workers=2, use_multiprocessing=processes)
            assert_allclose(found, model.predict(X), rtol=1e-5)


def job_a_sequence_keeps_its_order():
    if RELEASE >= (2, 0, 6):
        predict_in_order(compiled())


def job_images_are_read_and_augmented():
    from keras.preprocessing import image

    pixels = np.arange(192).reshape(8, 8, 3)
    os.makedirs("pictures/cat")
    image.array_to_img(pixels.astype("float32"), scale=False).save("pictures/cat/one.png")
    assert_array_equal(image.img_to_array(image.load_img("pictures/cat/one.png")), pixels)
    turning = image.ImageDataGenerator(rotation_range=30, zoom_range=0.2, channel_shift_range=1)
    x, y = next(turning.flow_from_directory("pictures", target_size=(4, 4)))
    assert (x.shape, y.tolist()) == ((1, 4, 4, 3), [[1]]) and x.std() > 10
    whitening = image.ImageDataGenerator(featurewise_center=True, zca_whitening=True)
    whitening.fit(np.random.rand(60, 2, 2, 3))
    assert whitening.principal_components.shape == (12, 12)


def job_texts_become_padded_rows():
    from keras.preprocessing import sequence, text

    words = text.Tokenizer()
    words.fit_on_texts(["a a a b b c"])
    rows = sequence.pad_sequences(words.texts_to_sequences(["a b c", "c"]))
    assert rows.tolist() == [[1, 2, 3], [0, 0, 3]]
    assert sorted(sequence.skipgrams([1, 2], 3, negative_samples=0)[0]) == [[1, 2], [2, 1]]


def job_an_application_predicts():
    from keras.applications import vgg16

    model = vgg16.VGG16(include_top=False, weights=None, input_shape=(48, 48, 3))
    assert model.output_shape == (None, 1, 1, 512)
    start = models.Model(model.input, model.layers[1].output)
    assert start.predict(vgg16.preprocess_input(np.ones((1, 48, 48, 3)))).shape == (1, 48, 48, 64)


def job_kernels_are_flipped_for_theano():
    module = keras.utils.conv_utils if RELEASE >= (2,) else keras.utils.np_utils
    kernel = np.arange(24).reshape(2, 3, 2, 2)
    assert_array_equal(module.convert_kernel(kernel), kernel[::-1, ::-1])


def job_scikit_learn_searches_and_scores():
    from keras.wrappers.scikit_learn import KerasClassifier, KerasRegressor
    from sklearn import base, metrics, model_selection, pipeline, preprocessing

    def build(units=2):
        return compiled(units=units)

    quietly = {"verbose": 0, EPOCHS: 1}
    search = model_selection.GridSearchCV(KerasClassifier(build, **quietly), {"units": [3]}, cv=2)
    assert search.fit(X, Y.ravel()).best_estimator_.model.layers[0].output_shape == (None, 3)
    assert not base.is_classifier(search.estimator), "its folds were never stratified"
    if RELEASE >= (2, 0, 2):  # Earlier wrappers keep no list of classes.
        area = metrics.roc_auc_score(Y, search.best_estimator_.predict_proba(X)[:, 1])
        assert metrics.get_scorer("roc_auc")(search.best_estimator_, X, Y) == area
    assert base.clone(KerasRegressor(build, units=[1])).sk_params == {"units": [1]}
    steps = pipeline.make_pipeline(preprocessing.StandardScaler(), KerasRegressor(build, **quietly))
    assert steps.fit(X, Y).predict(X).shape == (12,)


def cached(name):
    folder = os.path.expanduser("~/.keras/datasets")
    os.makedirs(os.path.dirname(os.path.join(folder, name)), exist_ok=True)
    return os.path.join(folder, name)


def job_datasets_load_from_the_cache():
    from keras.datasets import cifar, imdb, reuters

    texts = np.array([[4, 5, 6], [7], [8, 9], [1], [2, 3]], object)
    labels = np.arange(5)
    for dataset, name, arrays in (
        (imdb, "i", {"x_train": texts, "y_train": labels, "x_test": texts, "y_test": labels}),
        (reuters, "r", {"x": texts, "y": labels}),
    ):
        with open(cached(name), "wb") as file:
            if RELEASE >= (2,):
                np.savez(file, **arrays)
            else:
                pair = (texts.tolist(), labels.tolist())
                pickle.dump((pair, pair) if dataset is imdb else pair, file)
        # The real files' hashes would send Keras to the network.
        dataset.get_file = lambda name, *args, **options: cached(name)
        (x, y), _ = dataset.load_data(name, 100)
        assert len(x) >= 4 and all(row == [1, *np.add(texts[label], 3)] for row, label in zip(x, y))
    with open("batch", "wb") as file:
        pickle.dump({b"data": np.ones((2, 3072), "uint8"), b"labels": [3, 4]}, file, 3)
    x, y = cifar.load_batch("batch")
    assert (x.shape, y) == ((2, 3, 32, 32), [3, 4])


class Intruder:
    def __reduce__(self):
        return os.mkdir, ("intruded",)


def job_no_dataset_or_yaml_runs_code():
    from keras.datasets import cifar, imdb

    with open("bad", "wb") as file:
        pickle.dump(Intruder(), file)
    np.savez("bad.npz", x_train=np.array([Intruder()]))
    imdb.get_file = lambda name, *args, **options: name
    with refused(ValueError, "mkdir"):
        cifar.load_batch("bad")
    with refused(ValueError, "mkdir"):
        imdb.load_data("bad.npz" if RELEASE >= (2,) else "bad")
    with refused(Exception, "mkdir"):
        models.model_from_yaml("!!python/object/apply:os.mkdir [intruded]")
    assert not os.path.exists("intruded")


def job_bytecode_of_other_pythons_is_refused_with_the_repair():
    model = compiled(layers.Lambda(lambda x: 2 * x, name="latent"))
    text, own = model.to_json(), json.dumps(model.layers[1].get_config()["function"][0])
    recordings = glob.glob(
        os.path.join(os.path.dirname(__file__), "../../keras/saving/fixtures/python*.json")
    )
    assert len(recordings) >= 4
    for path in recordings:
        with open(path) as file:
            foreign = text.replace(own, json.dumps(json.load(file)[0]))
        with refused(ValueError, r"(?s)Lambda layer 'latent'.*custom_objects=\{'latent'"):
            models.model_from_json(foreign)
    repaired = models.model_from_json(foreign, {"latent": lambda x: x + x})
    repaired.set_weights(model.get_weights())
    assert_array_equal(repaired.predict(X), model.predict(X))


def job_a_merge_layer_keeps_its_function():
    if RELEASE < (2, 2):
        x = layers.Input((3,))
        joined = layers.merge(
            [x, layers.Activation("tanh")(x)], lambda both: both[0] - both[1], output_shape=(3,)
        )
        loaded = models.model_from_json(models.Model(x, joined).to_json())
        assert_allclose(loaded.predict(X), X - np.tanh(X), atol=1e-6)


def job_workers_fork_where_python_would_spawn_them():
    with mock.patch("multiprocessing.get_all_start_methods", lambda: ["spawn", "fork"]):
        multiprocessing.set_start_method("spawn", force=True)
        try:
            job_generators_feed_from_threads_and_processes()
        finally:
            multiprocessing.set_start_method(None, force=True)


JOBS = {name[4:]: job for name, job in globals().items() if name.startswith("job_")}


def run(jobs):
    outcomes = {}
    for name, job in jobs.items():
        K.clear_session()
        np.random.seed(0)
        try:
            outcomes[name] = job()
        except Exception:
            outcomes[name] = traceback.format_exc()
    with open("outcomes.json", "w") as file:
        json.dump(outcomes, file)


if __name__ == "__main__":
    run({name: JOBS[name] for name in sys.argv[1:] or JOBS})
