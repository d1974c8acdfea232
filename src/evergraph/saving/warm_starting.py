"""Starting some variables from another model's checkpoint, across a change of vocabulary if need be."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

from evergraph import ops
from evergraph.formats.checkpoint import open_checkpoint
from evergraph.graph import GraphKeys, Tensor, apply_op, dtypes, get_collection
from evergraph.platform.files import PathLike
from evergraph.saving.checkpoint_reader import checkpoint_prefix
from evergraph.saving.init_from_checkpoint import init_from_checkpoint, parts_of, set_initial_value
from evergraph.saving.object_graph import keys_by_variable_name
from evergraph.saving.variable_saveables import op_list_to_dict
from evergraph.variables import PartitionedVariable, VariableV2


class _VocabFields(NamedTuple):
    new_vocab: str
    new_vocab_size: int
    num_oov_buckets: int
    old_vocab: str
    old_vocab_size: int = -1
    backup_initializer: Callable[..., Any] | None = None
    axis: int = 0


class VocabInfo(_VocabFields):
    """Two files of words, one a line, that label a matrix's rows (or with `axis=1` columns) now and before.

    New words and the buckets for unknown words get values from `backup_initializer`, or else zeros.
    """

    __slots__ = ()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        info = super().__new__(cls, *args, **kwargs)
        if info.axis not in (0, 1):
            raise ValueError(f"The only supported values for the axis argument are 0 and 1, not {info.axis}.")
        return info


def warm_start(
    ckpt_to_initialize_from: PathLike,
    vars_to_warm_start: Any = ".*",
    var_name_to_vocab_info: Mapping[str, VocabInfo] | None = None,
    var_name_to_prev_var_name: Mapping[str, str] | None = None,
) -> None:
    """Make initializers read from a checkpoint.

    `vars_to_warm_start` is a pattern for trainable variables, a list of patterns for global ones, a list
    of variables, or None for only those with a `VocabInfo`.
    """
    vocabularies, old_names = var_name_to_vocab_info or {}, var_name_to_prev_var_name or {}
    chosen = op_list_to_dict(_select(vars_to_warm_start), convert_variable_to_tensor=False)
    for argument, names in ("var_name_to_prev_var_name", old_names), ("var_name_to_vocab_info", vocabularies):
        if unused := sorted(names.keys() - chosen.keys()):
            raise ValueError(
                f"{argument} has variables that were not used: {unused}. Those chosen are {sorted(chosen)}."
            )
    prefix = checkpoint_prefix(ckpt_to_initialize_from)
    object_keys = keys_by_variable_name(open_checkpoint(prefix))
    for name, variable in chosen.items():
        key = old_names.get(name, name)
        key = object_keys.get(key, key)
        if name in vocabularies:
            for part in parts_of(variable):
                set_initial_value(part, _remapped(part, prefix, key, vocabularies[name]))
        elif vars_to_warm_start is not None:
            init_from_checkpoint(prefix, {key: variable})


def _select(choice: Any) -> list[Any]:
    if choice is None or isinstance(choice, str):
        return get_collection(GraphKeys.TRAINABLE_VARIABLES, choice)
    if isinstance(choice, list) and all(isinstance(item, str) for item in choice):
        found = [
            variable for pattern in choice for variable in get_collection(GraphKeys.GLOBAL_VARIABLES, pattern)
        ]
        return list({variable.name: variable for variable in found}.values())
    if isinstance(choice, list) and all(
        isinstance(item, VariableV2 | PartitionedVariable) for item in choice
    ):
        return choice
    raise ValueError(
        f"`vars_to_warm_start` must be a pattern, or a list of patterns or of variables: {choice!r}"
    )


def _remapped(variable: Any, prefix: str, key: str, info: VocabInfo) -> Tensor:
    """The part of the old matrix that `variable` holds, in the new vocabulary's order."""
    shape, axis, where = variable.shape.as_list(), info.axis, variable._save_slice_info
    full_shape, offsets = (where.full_shape, where.var_offset) if where else (shape, [0, 0])
    if len(shape) != 2 or full_shape[axis] != info.new_vocab_size + info.num_oov_buckets:
        raise ValueError(
            f"{variable.name} has the shape {full_shape}, but its VocabInfo describes a matrix with "
            f"{info.new_vocab_size} words and {info.num_oov_buckets} buckets along axis {axis}."
        )
    initializer = info.backup_initializer or ops.zeros
    start, across = min(offsets[axis], info.new_vocab_size), shape[1 - axis]
    words = min(shape[axis], info.new_vocab_size - start)

    def oriented(along: Any, other: Any) -> list[Any]:
        return [other, along] if axis else [along, other]

    remapping, known = apply_op(
        "GenerateVocabRemapping",
        [info.new_vocab, info.old_vocab],
        new_vocab_offset=start,
        num_new_vocab=words,
        old_vocab_size=-1 if axis else info.old_vocab_size,  # 1.15 limits only rows.
    )
    unchanged = ops.range(offsets[1 - axis], offsets[1 - axis] + across, dtype=dtypes.int64)
    fresh = initializer(ops.stack([(words - known) * across, 1]))
    rows, columns = oriented(words, across)
    inputs = [prefix, key, *oriented(remapping, unchanged), fresh]
    blocks = [apply_op("LoadAndRemapMatrix", inputs, num_rows=rows, num_cols=columns)] if words else []
    if words < shape[axis]:
        blocks.append(initializer(oriented(shape[axis] - words, across)))
    return ops.concat(blocks, axis)
