"""A Keras file as a graph for inference."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from evergraph.inspection.models.signatures import Signature
from evergraph.keras.backend.settings import set_learning_phase
from evergraph.keras.saving.hdf5_models import load_model_from_hdf5
from evergraph.runtime.session import Session


def load_keras_file(path: Path, session: Session, custom_objects: Mapping[str, object] | None) -> Signature:
    """Build the model in the session's graph, and give it its weights."""
    with session.graph.as_default(), session.as_default():
        set_learning_phase(0)
        try:
            model = load_model_from_hdf5(str(path), custom_objects, compile=False)
        except ValueError as error:
            if not re.search("custom_objects|Unknown ", str(error)):
                raise
            hint = "The commands take a Python file that defines it, as --custom-objects FILE.py."
            raise ValueError(f"{error}\n{hint}") from error
        except (TypeError, LookupError, AttributeError, NotImplementedError) as error:
            raise ValueError(f"Cannot build the model in {path}: {error}") from error
    if not model.inputs:
        raise ValueError(f"The model in {path} was saved without the shape of its input.")
    return Signature(dict(zip(model.input_names, model.inputs)), dict(zip(model.output_names, model.outputs)))
