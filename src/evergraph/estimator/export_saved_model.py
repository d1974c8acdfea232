"""Writing the graphs of a model function, with the variables of a checkpoint, as a SavedModel."""

from __future__ import annotations

import itertools
import os
import re
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from evergraph import errors
from evergraph.estimator.run_config import RunConfig
from evergraph.estimator.spec import EstimatorSpec, ModeKeys
from evergraph.graph import (
    Graph,
    GraphKeys,
    add_to_collection,
    get_collection,
)
from evergraph.platform import gfile, logging
from evergraph.platform.files import PathLike, accessing, local_path, put_in_place
from evergraph.saving.saved_model import signatures
from evergraph.saving.saved_model.builder import SavedModelBuilder
from evergraph.saving.saver import Saver
from evergraph.session import Session
from evergraph.training.sessions.scaffold import Scaffold

# The first mode that is exported supplies the variables, and training has the most.
EXPORT_TAG_MAP = {ModeKeys.TRAIN: ["train"], ModeKeys.EVAL: ["eval"], ModeKeys.PREDICT: ["serve"]}


class Model(NamedTuple):
    """What an export needs of an estimator."""

    new_graph: Callable[[], AbstractContextManager[Graph]]
    call: Callable[[Any, Any, str, RunConfig], EstimatorSpec]
    config: RunConfig


def _serving_signatures(receiver: Any, outputs: Mapping[str, Any]) -> dict[str, Any]:
    """A signature for each pair of inputs and output that suit each other."""
    alternatives = getattr(receiver, "receiver_tensors_alternatives", None) or {}
    inputs = {"": receiver.receiver_tensors} | {f"{name}:": each for name, each in alternatives.items()}
    found = {}
    for (prefix, tensors), (key, output) in itertools.product(inputs.items(), outputs.items()):
        try:
            found[f"{prefix}{key}"] = output.as_signature_def(tensors)
        except ValueError as reason:
            logging.warning("The signature '%s%s' is left out of the export: %s", prefix, key, reason)
    return found


def _add_mode(
    model: Model,
    builder: SavedModelBuilder,
    mode: str,
    receiver_fn: Callable[[], Any],
    checkpoint: str,
    is_first: bool,
    strip_default_attrs: bool,
) -> None:
    """Add one mode's graph, and with the first the variables. Each must be able to restore its own."""
    with model.new_graph():
        receiver = receiver_fn()
        labels = getattr(receiver, "labels", None)
        spec = model.call(receiver.features, labels, mode, model.config)
        if mode == ModeKeys.PREDICT:
            signature_map = _serving_signatures(receiver, spec.export_outputs)
        else:
            results = spec.loss, spec.predictions, spec.eval_metric_ops
            signature_map = {
                mode: signatures.supervised_signature_def(mode, receiver.receiver_tensors, *results)
            }
        if spec.train_op is not None:
            add_to_collection("saved_model_train_op", spec.train_op)
        main_op = spec.scaffold.local_init_op or Scaffold.default_local_init_op()
        saver = spec.scaffold.saver or Saver(sharded=True)
        parts: dict[str, Any] = {
            "tags": EXPORT_TAG_MAP[mode],
            "signature_def_map": signature_map,
            "assets_collection": get_collection(GraphKeys.ASSET_FILEPATHS),
            "main_op": main_op,
            "saver": saver,
            "strip_default_attrs": strip_default_attrs,
        }
        with Session(config=model.config.session_config) as session:
            try:
                saver.restore(session, checkpoint)
            except errors.NotFoundError as error:
                raise ValueError(
                    f"Could not load all requested variables from checkpoint {checkpoint}. In mode '{mode}' "
                    f"the model_fn makes a variable that training did not save: {error.message}"
                ) from error
            if is_first:
                builder.add_meta_graph_and_variables(session, **parts)
            else:
                builder.add_meta_graph(**parts)


def _versions(base: str, prefix: str = "") -> list[str]:
    """The numbers of the exports in a folder, oldest first. Names that are not times are the user's."""
    names = gfile.listdir(base) if gfile.isdir(base) else []
    return sorted(found[1] for name in names if (found := re.fullmatch(prefix + "([0-9]{10})", name)))


def _unused_version(base: str) -> int:
    """The time in seconds, or a number above all that are there: the highest counts as the newest."""
    return max([int(time.time()), *(int(taken) + 1 for taken in _versions(base, "(?:temp-)?"))])


def delete_old_exports(base: str, keep: int | None) -> None:
    """Leave the newest `keep` exports, or with None all."""
    for old in () if keep is None else _versions(base)[:-keep]:
        gfile.rmtree(os.path.join(base, old))


def write_saved_model(
    model: Model,
    export_dir_base: PathLike,
    receiver_fns: Mapping[str, Callable[[], Any] | None],
    assets_extra: Mapping[str, PathLike] | None,
    as_text: bool,
    checkpoint: str,
    strip_default_attrs: bool,
) -> bytes:
    """Export into a new numbered folder, which appears only when it is whole, and return its path."""
    wanted = [(mode, receiver_fn) for mode in EXPORT_TAG_MAP if (receiver_fn := receiver_fns.get(mode))]
    if not wanted:
        raise ValueError(
            f"No valid modes for exporting found. Got {[*receiver_fns]}; use {[*EXPORT_TAG_MAP]}."
        )
    base = os.fsdecode(export_dir_base)
    version = _unused_version(base)
    draft, folder = os.path.join(base, f"temp-{version}"), os.path.join(base, str(version))
    builder = SavedModelBuilder(draft)
    try:
        for index, (mode, receiver_fn) in enumerate(wanted):
            _add_mode(model, builder, mode, receiver_fn, checkpoint, index == 0, strip_default_attrs)
        builder.save(as_text)
        for name, source in (assets_extra or {}).items():
            target = os.path.join(draft, "assets.extra", os.fsdecode(name))
            gfile.makedirs(os.path.dirname(target))
            gfile.copy(source, target)
    except BaseException:
        gfile.rmtree(draft)
        raise
    with accessing(draft) as finished:
        put_in_place(finished, local_path(folder))
    return os.fsencode(folder)
