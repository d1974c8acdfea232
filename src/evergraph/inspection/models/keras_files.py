"""A Keras file as a graph for inference."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from pathlib import Path

from evergraph.formats.hdf5.reading import open_keras_file
from evergraph.formats.keras_config import layer_configs
from evergraph.graph.limits import MAX_PADDING_BYTES, limited_import
from evergraph.inspection.models.signatures import Signature
from evergraph.keras.backend.settings import set_learning_phase
from evergraph.keras.saving.hdf5_models import load_model_from_hdf5
from evergraph.session import Session

_NODES_PER_LAYER = 10


def load_keras_file(path: Path, session: Session, custom_objects: Mapping[str, object] | None) -> Signature:
    """Build the model in the session's graph, and give it its weights."""
    with open_keras_file(path) as file:
        layer_count = len(list(layer_configs(file.config("model_config"))))
        weights = [each for layer in (file.layers() if file.has_layers() else ()) for each in layer.weights]
    with (
        session.graph.as_default(),
        session.as_default(),
        limited_import(_NODES_PER_LAYER * layer_count) as left,
    ):
        left.variable_bytes = MAX_PADDING_BYTES + sum(
            math.prod(x.shape) * max(x.dtype.itemsize, 4) for x in weights
        )
        set_learning_phase(0)
        try:
            model = load_model_from_hdf5(str(path), custom_objects, compile=False)
        except ValueError as error:
            if not re.search("custom_objects|Unknown ", str(error)):
                raise
            hint = "In a command, give --custom-objects FILE.py, which defines it under that name."
            raise ValueError(f"{error}\n{hint}") from error
        except (TypeError, LookupError, AttributeError, NotImplementedError) as error:
            raise ValueError(f"Cannot build the model in {path}: {error}") from error
    if not model.inputs:
        raise ValueError(f"The model in {path} was saved without the shape of its input.")
    return Signature(dict(zip(model.input_names, model.inputs)), dict(zip(model.output_names, model.outputs)))
