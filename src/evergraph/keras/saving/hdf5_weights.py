"""A model's weights in an HDF5 file."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from evergraph.formats.hdf5 import writing
from evergraph.formats.hdf5.library import h5py
from evergraph.formats.hdf5.reading import OWN_WEIGHTS, KerasFile, StoredLayer, open_keras_file
from evergraph.keras.backend import session
from evergraph.keras.engine.base_layer import Layer
from evergraph.keras.engine.ownership import distinct
from evergraph.keras.saving.methods import KERAS_VERSION
from evergraph.keras.saving.weight_layouts import Arrays, converted
from evergraph.platform import logging
from evergraph.variables import VariableV2

Assignments = list[tuple[VariableV2, np.ndarray]]


def stored_weights(model: Layer) -> list[VariableV2]:
    """In the order of Keras's files, which changes when a part of a layer or a model is frozen."""
    return model.trainable_weights + model.non_trainable_weights


def _in_fixed_order(layer: Layer) -> list[VariableV2]:
    own = layer._trainable_weights + layer._non_trainable_weights
    members = [_in_fixed_order(x) if isinstance(x, Layer) else [x] for x in layer._members()]
    below = [weight for weights in members for weight in weights]
    listed = set(map(id, stored_weights(layer)))
    ordered = own + below if layer._own_weights_first else below + own
    return distinct(weight for weight in ordered + stored_weights(layer) if id(weight) in listed)


def own_weights(model: Layer) -> list[VariableV2]:
    """The weights that are in none of the model's layers."""
    in_layers = {id(weight) for layer in model.layers for weight in layer.weights}
    return [weight for weight in _in_fixed_order(model) if id(weight) not in in_layers]


def write_weights(group: h5py.Group, weights: Sequence[VariableV2], positions: Sequence[int] = ()) -> None:
    writing.write_weights(group, [x.name for x in weights], session.batch_get_value(weights), positions)


def write_versions(group: h5py.Group) -> None:
    writing.write_text(group, "backend", "tensorflow")
    writing.write_text(group, "keras_version", KERAS_VERSION)


def save_weights_to_hdf5_group(f: h5py.Group, layers: Sequence[Layer]) -> None:
    """Write a group for each layer."""
    write_versions(f)
    names: dict[str, None] = {}
    for layer in layers:
        name = writing.unused_name(f, layer.name) if layer.name in names else layer.name
        names[name], weights = None, stored_weights(layer)
        places = {id(weight): place for place, weight in enumerate(_in_fixed_order(layer))}
        write_weights(f.require_group(name), weights, [places[id(x)] for x in weights if layer._sublayers])
    writing.write_names(f, "layer_names", list(names))


def write_model_weights(group: h5py.Group, model: Layer) -> None:
    save_weights_to_hdf5_group(group, model.layers)
    if own := own_weights(model):  # which 1.15.5 loses
        write_weights(group.create_group(OWN_WEIGHTS), own)


def _role(name: str) -> str:
    return re.sub(r".*/|(_\d+)?:.*", "", name)


def _targets(layer: Layer, stored: StoredLayer) -> list[VariableV2]:
    """The layer's weights in the stored order, even if other parts of it were frozen then."""
    weights = stored_weights(layer)
    if stored.positions and len(stored.positions) == len(stored.weights):
        fixed = _in_fixed_order(layer)
        if set(stored.positions) == set(range(len(fixed))):
            return [fixed[place] for place in stored.positions]
    by_name = {weight.name: weight for weight in weights}
    if len(by_name) == len(weights) and sorted(by_name) == sorted(each.name for each in stored.weights):
        # Names that merely count the layers prove nothing while the order fits too.
        pairs = zip(weights, stored.weights)
        if any(_role(x.name) != _role(y.name) or not x.shape.is_compatible_with(y.shape) for x, y in pairs):
            return [by_name[each.name] for each in stored.weights]
    return weights


def _checked(weights: Sequence[VariableV2], arrays: Arrays) -> Assignments:
    if len(arrays) != len(weights):
        raise ValueError(
            f"it expects {len(weights)} weight(s), but the saved weights have {len(arrays)} element(s)"
        )
    for weight, array in zip(weights, arrays):
        if not weight.shape.is_compatible_with(array.shape):
            raise ValueError(f"for {weight.name}, shapes {weight.shape} and {array.shape} are incompatible")
    return list(zip(weights, arrays))


def _assignments(file: KerasFile, layer: Layer, stored: StoredLayer) -> Assignments:
    weights, arrays = _targets(layer, stored), [each.read() for each in stored.weights]
    try:
        return _checked(weights, converted(layer, weights, arrays, file.keras_version, file.backend))
    except ValueError as error:
        raise ValueError(
            f'The layer named "{layer.name}" cannot take the weights of "{stored.name}" in {file.path}: '
            f"{error}. No weight was changed."
        ) from None


def _pairs(file: KerasFile, layers: Sequence[Layer], by_name: bool) -> list[tuple[Layer, StoredLayer]]:
    stored = file.layers()
    if by_name:
        named = {each.name: each for each in stored}
        pairs = [(layer, named[layer.name]) for layer in layers if layer.name in named]
        if not pairs:
            logging.warning("No layer of the model has a name in %s, so no weight was loaded.", file.path)
        return pairs
    layers = [layer for layer in layers if layer.weights]
    if len(layers) != len(stored):
        raise ValueError(
            f"You are trying to load a weight file containing {len(stored)} layers into a model with "
            f"{len(layers)} layers. `evergraph checkpoint list {file.path}` shows the file's."
        )
    return list(zip(layers, stored))


def read_weights(
    file: KerasFile, layers: Sequence[Layer], by_name: bool, own: Sequence[VariableV2] = ()
) -> None:
    """Everything is read and checked before the first weight changes."""
    values = [each for pair in _pairs(file, layers, by_name) for each in _assignments(file, *pair)]
    if own and (stored := file.own_weights()):
        arrays = [each.read() for each in stored.weights]
        try:
            values += _checked(own, arrays)
        except ValueError as error:
            if not by_name:
                raise ValueError(f"The model's own weights are not those in {file.path}: {error}.") from None
    elif own and not by_name:
        logging.warning("%s has no values for the model's own weights, %s.", file.path, [x.name for x in own])
    session.batch_set_value(values)


def load_weights_from_hdf5_group(f: h5py.Group, layers: Sequence[Layer]) -> None:
    """Match the layers that have weights with the stored ones by their order."""
    with open_keras_file(f) as file:
        read_weights(file, layers, by_name=False)


def load_weights_from_hdf5_group_by_name(f: h5py.Group, layers: Sequence[Layer]) -> None:
    """Load the layers whose names the file has."""
    with open_keras_file(f) as file:
        read_weights(file, layers, by_name=True)


def preprocess_weights_for_loading(
    layer: Layer,
    weights: Arrays,
    original_keras_version: str | None = None,
    original_backend: str | None = None,
) -> Arrays:
    """The arrays that another Keras or a CuDNN layer stored, in this layer's layout."""
    return converted(layer, stored_weights(layer), list(weights), original_keras_version, original_backend)
