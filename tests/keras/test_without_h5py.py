"""Python 3.15 has no wheels of h5py, so an installation there lacks it and keras-applications."""

import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from typer.testing import CliRunner

from tests.processes import PROCESSES


def use_keras(folder):
    assert "h5py" not in sys.modules
    sys.modules.update(h5py=None, keras_applications=None)
    from evergraph import tf
    from evergraph.cli import app

    assert all(getattr(tf.keras.utils, name) for name in tf.keras.utils.__all__)
    model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=[2])])
    model.save(str(folder / "model"), save_format="tf")
    loaded = tf.keras.models.load_model(str(folder / "model"))
    assert np.array_equal(loaded.get_weights()[0], model.get_weights()[0])

    earlier = folder / "earlier.h5"
    earlier.write_bytes(b"kept")
    for use in model.save, model.save_weights, model.load_weights, tf.keras.models.load_model:
        with pytest.raises(ModuleNotFoundError, match="HDF5 files need h5py"):
            use(str(earlier))
    assert earlier.read_bytes() == b"kept"
    with pytest.raises(ModuleNotFoundError, match="needs keras-applications"):
        tf.keras.applications.VGG16(weights=None)

    for command in ["check"], ["variables"], ["model", "show"], ["checkpoint", "list"]:
        result = CliRunner().invoke(app, [*command, str(earlier)])
        assert isinstance(result.exception, SystemExit), command
        assert "HDF5 files need h5py" in " ".join(result.output.split()), result.output


def test_keras_works_and_what_needs_a_missing_package_names_it(tmp_path):
    with ProcessPoolExecutor(1, PROCESSES) as pool:
        pool.submit(use_keras, tmp_path).result()
