"""What one release of Keras 2 accepted and another refuses. Code does not always show its release."""

from __future__ import annotations

import functools
import importlib
import operator
import re
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from evergraph.legacy.keras_release import major_and_minor

# The names and calls that work in every release from 2.0.8, as `requirements` and `check` write them.
SUPPLIED = re.compile(
    r"""keras\.optimizers\.\w+\(learning_rate=\)
    | keras\.backend\.(tensorflow_backend\.)?(set_)?image_dim_ordering
    | keras\.backend\.get_variable_shape
    | keras\.applications\.imagenet_utils\._obtain_input_shape
    | keras\.applications\.mobilenet\.(relu6|DepthwiseConv2D)""",
    re.VERBOSE,
)


def _other_spelling(key: str) -> str:
    return key + "uracy" if key.endswith("acc") else re.sub("accuracy$", "acc", key)


class _Logs(dict[str, Any]):
    """Accuracy is "acc" before 2.3 and "accuracy" after. Only a read that would raise gets the other one."""

    def __missing__(self, key: object) -> Any:
        if isinstance(key, str) and _other_spelling(key) in self:
            return self[_other_spelling(key)]
        raise KeyError(key)

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)


def _answer_both_log_keys(callbacks: Any) -> None:
    begin, save = callbacks.History.on_train_begin, callbacks.ModelCheckpoint.on_epoch_end

    def on_train_begin(self: Any, logs: object = None) -> None:
        begin(self, logs)
        self.history = _Logs(self.history)

    def on_epoch_end(self: Any, epoch: int, logs: dict[str, Any] | None = None) -> None:
        fields = re.findall(r"\{(\w+)", str(self.filepath))
        others = {_other_spelling(key): value for key, value in (logs or {}).items()}
        save(self, epoch, {key: others[key] for key in fields if key in others} | (logs or {}))

    callbacks.History.on_train_begin = on_train_begin
    callbacks.ModelCheckpoint.on_epoch_end = on_epoch_end
    for event in ("on_epoch_end", "on_batch_end"):
        setattr(callbacks.CallbackList, event, _with_logs(getattr(callbacks.CallbackList, event)))


def _with_logs(tell: Callable[..., None]) -> Callable[..., None]:
    def told(self: object, index: int, logs: dict[str, Any] | None = None) -> None:
        given = _Logs(logs or {})
        tell(self, index, given)
        if logs:  # Callbacks add to the logs, and the training loop may read them.
            logs.update(given)

    return told


def _add_later_hooks(callback: type) -> None:
    """2.2.5 added these, and `tf.keras` calls them on the callbacks of either Keras."""

    def ignore(self: object, *args: object, **options: object) -> None:
        pass

    def as_batch(end: str) -> Callable[..., None]:
        return lambda self, batch, logs=None: getattr(self, f"on_batch_{end}")(batch, logs)

    for end in ("begin", "end"):
        hooks = {f"on_{part}_{end}": ignore for part in ("test", "predict", "test_batch", "predict_batch")}
        for name, hook in (hooks | {f"on_train_batch_{end}": as_batch(end)}).items():
            if not hasattr(callback, name):
                setattr(callback, name, hook)


def _taking_learning_rate(start: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(start)
    def started(self: object, *args: object, **options: object) -> None:
        if "learning_rate" in options and "lr" not in options:
            options["lr"] = options.pop("learning_rate")
        start(self, *args, **options)

    return started


def _take_learning_rate(optimizers: Any) -> None:
    for name in ("SGD", "RMSprop", "Adagrad", "Adadelta", "Adam", "Adamax", "Nadam"):
        optimizer = getattr(optimizers, name)
        optimizer.__init__ = _taking_learning_rate(optimizer.__init__)
        optimizer.learning_rate = _Derived(operator.attrgetter("lr"))


class _Derived:
    """No `property`, so that a subclass can still have an attribute of this name."""

    def __init__(self, compute: Callable[[Any], object]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type) -> object:
        return self if instance is None else self._compute(instance)


def _restore_attributes(keras: Any) -> None:
    """2.2 left these only under private names, and kept a model's ends as (layer, node, tensor)."""

    def part(end: str, index: int) -> _Derived:
        return _Derived(lambda model: [place[index] for place in getattr(model, f"_{end}_coordinates")])

    layer, network = keras.engine.Layer, keras.engine.network.Network
    for name in ("inbound_nodes", "outbound_nodes"):
        setattr(layer, name, _Derived(operator.attrgetter(f"_{name}")))
    for name in ("layers_by_depth", "nodes_by_depth"):
        setattr(network, name, _Derived(operator.attrgetter(f"_{name}")))
    network.container_nodes = _Derived(operator.attrgetter("_network_nodes"))
    for end in ("input", "output"):
        for index, name in enumerate(("layers", "layers_node_indices", "layers_tensor_indices")):
            setattr(network, f"{end}_{name}", part(end, index))


def _taking_generators(method: Callable[..., object], sequence: type) -> Callable[..., object]:
    """From 2.3, `fit` hands a generator to `fit_generator`, and likewise `evaluate` and `predict`."""

    @functools.wraps(method)
    def called(self: object, *args: object, **options: object) -> object:
        data = args[0] if args else options.get("x")
        if len(args) > 1 or options.get("y") is not None or not isinstance(data, sequence | Iterator):
            return method(self, *args, **options)
        kept = {key: value for key, value in options.items() if key not in ("x", "y", "batch_size")}
        return getattr(self, f"{method.__name__}_generator")(data, **kept)

    return called


def _take_generators(keras: Any) -> None:
    for model in (keras.models.Model, keras.models.Sequential):
        for name in vars(model).keys() & {"fit", "evaluate", "predict"}:
            setattr(model, name, _taking_generators(vars(model)[name], keras.utils.Sequence))


def _restore_backend(backend: Any) -> None:
    common, real = backend.common, sys.modules.get("keras.backend.tensorflow_backend")
    for module in filter(None, (backend, real)):
        for name in ("image_dim_ordering", "set_image_dim_ordering"):
            vars(module).setdefault(name, getattr(common, name))
    if real:
        vars(backend).setdefault("tf", real.tf)
    vars(backend).setdefault("get_variable_shape", backend.int_shape)


def _restore_applications(keras: Any) -> None:
    """2.2 moved these to `keras_applications`."""
    from keras_applications.imagenet_utils import _obtain_input_shape as obtain

    def _obtain_input_shape(*args: object, **options: object) -> object:
        if "include_top" in options:  # until 2.0.7
            options["require_flatten"] = options.pop("include_top")
        return obtain(*args, **options)

    def relu6(x: object) -> object:
        return keras.backend.relu(x, max_value=6)

    utils = importlib.import_module("keras.applications.imagenet_utils")
    vars(utils).setdefault("_obtain_input_shape", _obtain_input_shape)
    vars(keras.applications.mobilenet).setdefault("relu6", relu6)
    vars(keras.applications.mobilenet).setdefault("DepthwiseConv2D", keras.layers.DepthwiseConv2D)


def adapt(keras: ModuleType) -> None:
    release = major_and_minor(keras.__version__)
    _answer_both_log_keys(keras.callbacks)
    _add_later_hooks(keras.callbacks.Callback)
    if release < (2, 3):
        _take_learning_rate(keras.optimizers)
    if release < (2, 3) and hasattr(keras.utils, "Sequence"):
        _take_generators(keras)
    if release >= (2, 2):
        _restore_backend(keras.backend)
        _restore_applications(keras)
        _restore_attributes(keras)
