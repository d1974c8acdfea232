"""`export_saved_model`: a SavedModel with graphs for training, evaluating and serving."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import Graph, GraphKeys, Tensor, add_to_collection, nest
from evergraph.keras import optimizers
from evergraph.keras.backend import settings
from evergraph.keras.engine.model import Model
from evergraph.keras.engine.sequential import Sequential
from evergraph.keras.saving import checkpoints
from evergraph.keras.saving.cloning import clone_and_build_model
from evergraph.keras.saving.saved_model import read_saved_model, write_config, write_saved_model
from evergraph.keras.saving.serving_graph import running_state, trace_model_call
from evergraph.platform import logging
from evergraph.platform.files import PathLike, local_path
from evergraph.saving import object_graph
from evergraph.saving.load_status import saveables_of
from evergraph.saving.saved_model import constants, signatures
from evergraph.saving.saved_model.builder import SavedModelBuilder
from evergraph.saving.saved_model.loader import variables_path
from evergraph.saving.saved_model.signature_constants import DEFAULT_SERVING_SIGNATURE_DEF_KEY
from evergraph.saving.saver import Saver
from evergraph.session import Session
from evergraph.training.sessions.scaffold import Scaffold


def metric_ops(model: Model) -> dict[str, tuple[Tensor, Tensor]]:
    """The value and the update of each metric of `compile`, whose variables become local ones."""
    for metric in model._reported_metrics():
        for variable in metric.variables:
            add_to_collection(GraphKeys.LOCAL_VARIABLES, variable)
    loss = model._in_graph()
    return {each.name: (each.result(), loss._results[each]) for each in loss._objective.metrics}


def _signatures(clone: Model, tag: str) -> dict[str, Any]:
    inputs, outputs = dict(zip(clone.input_names, clone.inputs)), dict(zip(clone.output_names, clone.outputs))
    for state in running_state(clone):
        add_to_collection(GraphKeys.LOCAL_VARIABLES, state)
    for update in clone.state_updates:
        add_to_collection(GraphKeys.UPDATE_OPS, update)
    if tag == "serve":
        return {DEFAULT_SERVING_SIGNATURE_DEF_KEY: signatures.predict_signature_def(inputs, outputs)}
    add_to_collection(GraphKeys.GLOBAL_STEP, clone.optimizer.iterations)
    inputs |= {target.op.name: target for target in clone._targets}
    found = {
        tag: signatures.supervised_signature_def(tag, inputs, clone.total_loss, outputs, metric_ops(clone))
    }
    if tag == "train":
        clone._make_train_function()
        key, step = constants.TRAIN_OP_SIGNATURE_KEY, clone.train_function.updates_op
        found[key] = signatures.op_signature_def(step, key)
    return found


def export_saved_model(
    model: Model,
    saved_model_path: PathLike,
    custom_objects: Mapping[str, Any] | None = None,
    as_text: bool = False,
    input_signature: Sequence[Any] | None = None,
    serving_only: bool = False,
) -> None:
    """Write into a new folder. A compiled model also gets graphs with the tags `train` and `eval`."""
    folder = local_path(saved_model_path)
    if serving_only:
        write_saved_model(model, folder, trace_model_call(model, input_signature), include_optimizer=True)
        return
    if not (model._is_graph_network or isinstance(model, Sequential)):
        raise NotImplementedError(
            "Subclassed models can only be exported for serving. Pass serving_only=True."
        )
    model._assert_weights_created()
    trains = isinstance(model.optimizer, optimizers.Optimizer | optimizers.TFOptimizer)
    if model.optimizer and not trains:
        logging.warning("Only the serving graph is exported: a checkpoint cannot hold %r.", model.optimizer)
    config = model.optimizer.get_config() if isinstance(model.optimizer, optimizers.Optimizer) else None
    builder, prefix = SavedModelBuilder(folder), variables_path(folder)
    checkpoints.write_checkpoint(model, prefix)
    builder._has_saved_variables = True
    for tag in ("train", "eval", "serve") if trains else ("serve",):
        with Graph().as_default(), settings.learning_phase_scope(int(tag == "train")):
            inputs = input_signature and nest.map_structure(
                lambda spec: ops.placeholder(spec.dtype, spec.shape, spec.name), input_signature
            )
            clone = clone_and_build_model(
                model, inputs, None, custom_objects, tag != "serve", optimizer_config=config
            )
            signature_map = _signatures(clone, tag)
            if tag == "train":  # The model may have no slots yet, and this graph needs them.
                with Session().as_default() as session:
                    clone.load_weights(prefix)
                    checkpoints.write_checkpoint(clone, prefix)
                session.close()
            saver = Saver(saveables_of(object_graph.snapshot(clone).values), allow_empty=True)
            builder.add_meta_graph(
                [tag], signature_map, main_op=Scaffold.default_local_init_op(), saver=saver
            )
    write_config(model, folder, include_optimizer=False)
    builder.save(as_text)


def load_from_saved_model(
    saved_model_path: PathLike, custom_objects: Mapping[str, Any] | None = None
) -> Model:
    """A new model, not compiled, with the weights of what `export_saved_model` wrote."""
    return read_saved_model(os.fsdecode(saved_model_path), custom_objects, compile=False)
