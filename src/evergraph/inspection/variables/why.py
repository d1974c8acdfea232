"""One variable's name and membership, in plain words."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Mapping

from evergraph.inspection.variables.records import Record
from evergraph.inspection.variables.text import hooks_text
from evergraph.inspection.wording import shape_text

_MEMBERSHIP = {
    "global": (
        "It is in GLOBAL_VARIABLES, so global_variables_initializer() and a default Saver cover it, "
        "if they are made after it.",
        "It is not in GLOBAL_VARIABLES, so global_variables_initializer() and a default Saver skip it.",
    ),
    "trainable": (
        "It is in TRAINABLE_VARIABLES, so an optimizer without a var_list updates it.",
        "It is not in TRAINABLE_VARIABLES, so optimizers leave it alone. That comes from trainable=False, "
        "which slots, moving averages, counters and metrics have.",
    ),
    "model": (
        "It is in MODEL_VARIABLES, which slim's helpers restore from.",
        "It is not in MODEL_VARIABLES, which only slim, contrib.layers and model_variable() fill.",
    ),
    "local": (
        "It is in LOCAL_VARIABLES, so local_variables_initializer() covers it.",
        "It is not in LOCAL_VARIABLES.",
    ),
}


def explain(name: str, records: Mapping[str, Record]) -> Iterator[str]:
    """Sentences about the variable `name`, or about the first part of a partitioned one."""
    name = name.removesuffix(":0")
    called_so = (each for each in records.values() if name in (each.part_of, _shared_name(each)))
    record = records.get(name) or next(called_so, None)
    if record is None:
        inside = [each for each in records if name in each][:5]
        near = inside or difflib.get_close_matches(name, records)
        hint = f" Similar names: {', '.join(near)}." if near else ""
        raise ValueError(f"There is no variable named {name}.{hint}")
    if record.kind == "constant":
        yield f"{record.name} is a constant of a frozen graph, {record.dtype} {shape_text(record.shape)}."
        return
    yield f"{record.name} is a {record.kind} variable, {record.dtype} {shape_text(record.shape)}."
    if not record.knows_collections:
        yield "It comes from a bare graph, which holds no collections."
        return
    if record.created_at:
        yield f"It was made at {record.created_at}" + (f": {record.code}" if record.code else ".")
    if record.part_of:
        whole = f"{record.part_of} {shape_text(record.whole_shape)}"
        yield f"A partitioner cut it from {whole}, which is what checkpoints hold."
    if record.keras_layer:
        yield _in_keras(record)
    if record.kind == "stored":
        return
    yield from _naming(record, records)
    if record.passed_through:
        yield f"The request passed through {hooks_text(record)}. These may have changed its name and options."
    for key, (if_inside, if_outside) in _MEMBERSHIP.items():
        yield if_inside if key in record.collections else if_outside
    if record.chose_collections and "global" not in record.collections:
        yield "It was made with `collections`, which replaces GLOBAL_VARIABLES rather than adding to it."
    if others := [key for key in record.collections if key not in _MEMBERSHIP]:
        yield f"Its other collections: {', '.join(others)}."


def _in_keras(record: Record) -> str:
    layer, models = (
        f'It is a weight of the Keras layer "{record.keras_layer}"',
        " and ".join(record.trained_by),
    )
    if models:
        since = " It was frozen only after `compile`, which is when that counts." if record.is_frozen else ""
        return f"{layer}, and the model {models} trains it.{since}"
    if record.is_frozen:
        return f"{layer}. That is frozen, so `fit` leaves it alone, whatever its collections are."
    return f"{layer}, and " + (
        "is trainable." if record.is_trainable else "no optimizer of Keras changes it."
    )


def _shared_name(record: Record) -> str | None:
    """The name by which `get_variable` finds the variable, or the whole that it is a part of."""
    if record.made_by != "get_variable":
        return None
    asked = (record.asked_name or "").rstrip("/")
    return re.sub(r"/part_\d+$", "", asked) if record.part_of else asked


def _naming(record: Record, records: Mapping[str, Record]) -> Iterator[str]:
    scope, _, leaf = record.name.rpartition("/")
    if (asked := _shared_name(record)) is not None:
        scope = asked.rpartition("/")[0]
        where = f'the variable scope "{scope}"' if scope else "the root variable scope"
        yield f"It came from get_variable, itself or through a layer, in {where}. Name scopes play no part."
        if asked not in (record.name, record.part_of):
            yield f'The name asked for was "{asked}", so share it by that name.{_taken(asked, records)}'
        shared = ", ".join(record.shared_at)
        yield f"It is shared at {shared}." if shared else "No other get_variable call has shared it."
    elif record.made_by == "Variable":
        where = f'under the name scope "{scope}"' if scope else "outside any name scope"
        yield f"It came from tf.Variable or a Keras layer, {where}. get_variable cannot find or share it."
        asked = (record.asked_name or "Variable").rstrip("/").rpartition("/")[2]
        if record.asked_name is None:
            yield 'It was given no name, so "Variable" was used.'
        if re.fullmatch(re.escape(asked) + r"_\d+", leaf):
            first = record.name.removesuffix(leaf) + asked
            yield f'The name "{first}" was in use, so it got a number.{_taken(first, records)}'
    else:
        yield "It comes from a stored graph, which does not say how it was named or shared."
    yield from _numbered_scope(record, records)


def _taken(name: str, records: Mapping[str, Record]) -> str:
    holder = records.get(name)
    return f" The variable made at {holder.created_at} has that name." if holder else ""


def _numbered_scope(record: Record, records: Mapping[str, Record]) -> Iterator[str]:
    """A twin under `dense` of a variable under `dense_1` is the usual sign of sharing that did not happen."""
    for number in re.finditer(r"_\d+(?=/)", record.name):
        twin = record.name[: number.start()] + record.name[number.end() :]
        if twin in records:
            yield (
                f"It is separate from {twin}. A name scope, or a layer without a name, gets a number each "
                "time it is opened again; to share, give both the same name in a reusing variable scope."
            )
