"""The functions of the `keras-applications` package, which build with whichever Keras they are handed."""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any

from evergraph.platform.packages import needing
from evergraph.tf._lazy import lazy_names
from evergraph.tf.python import keras


def keras_modules_injection(base_fun: Callable[..., Any]) -> Callable[..., Any]:
    """`base_fun` with `tf.keras` as its Keras. A caller may still give other `layers`."""

    @functools.wraps(base_fun)
    def call(*args: object, **kwargs: object) -> Any:
        modules = {name: getattr(keras, name) for name in ("backend", "models", "utils")}
        return base_fun(*args, **{"layers": keras.layers, **kwargs, **modules})

    return call


def names_from_package(namespace: str, *models: str) -> Callable[[str], Any]:
    """Fill a namespace from the package's module of the same name, and give its `__getattr__`."""
    with needing(
        "keras_applications",
        "tf.keras.applications needs keras-applications. That requires h5py, so it is not installed with "
        "evergraph on Python 3.15 or later. Install both, or use Python 3.14.",
    ):
        source = importlib.import_module(f"keras_applications.{namespace.rpartition('.')[2]}")
    names = vars(sys.modules[namespace])
    del names["names_from_package"]
    for name in (*models, "decode_predictions", "preprocess_input"):
        names[name] = keras_modules_injection(getattr(source, name))
    return lazy_names(namespace)
