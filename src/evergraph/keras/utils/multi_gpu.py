"""`multi_gpu_model`."""

from __future__ import annotations

from collections.abc import Sequence

from evergraph import ops
from evergraph.graph import Tensor, device, name_scope, nest
from evergraph.keras.engine.model import Model
from evergraph.keras.layers.lambdas import Lambda
from evergraph.keras.layers.merging import Concatenate
from evergraph.keras.saving.cloning import clone_model
from evergraph.runtime.config import list_devices


def get_slice(data: Tensor, i: int, parts: int) -> Tensor:
    """Part `i` of a batch. The last part takes the remainder."""
    rows = ops.shape(data)[0] // parts
    return data[rows * i : None if i == parts - 1 else rows * (i + 1)]


def multi_gpu_model(
    model: Model, gpus: int | Sequence[int], cpu_merge: bool = True, cpu_relocation: bool = False
) -> Model:
    """A model that gives each GPU a part of the batch, and shares its weights with `model`.

    With `cpu_relocation` it has fresh weights of its own, on the CPU.
    """
    numbers = list(gpus if isinstance(gpus, Sequence) else range(gpus))
    if len(numbers) < 2:
        raise ValueError(
            f"For multi-gpu usage to be effective, `multi_gpu_model` needs two GPUs or more: {gpus}"
        )
    wanted = [f"/gpu:{number}" for number in numbers]
    present = ["/" + name.lower().rpartition("device:")[2] for name in list_devices()]
    if not set(wanted) <= set(present):
        raise ValueError(
            f"To call `multi_gpu_model` with `gpus={gpus}`, we expect the following devices to be available: "
            f"{wanted}. This machine only has {present}."
        )
    if cpu_relocation:
        with device("/cpu:0"):
            model = clone_model(model)
    towers = []
    for index, number in enumerate(numbers):
        with device(wanted[index]), name_scope(f"replica_{number}"):
            part = {"i": index, "parts": len(numbers)}
            towers.append(nest.flatten(model([Lambda(get_slice, arguments=part)(x) for x in model.inputs])))
    with device("/cpu:0" if cpu_merge else wanted[0]):
        joined = [
            Concatenate(0, name=name)(list(parts)) for name, parts in zip(model.output_names, zip(*towers))
        ]
    return Model(model.inputs, joined)
