"""Why a run needs a placeholder that was not fed."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from evergraph.graph import Operation, Tensor
from evergraph.graph.walks import predecessors

# Of a long path, this many ops are shown at each end.
_ENDS = 4


def needed_ops(roots: Sequence[Operation], fed: Collection[Tensor]) -> dict[Operation, Operation | None]:
    """The ops that `roots` need, each with its user on a shortest path to a root."""
    users: dict[Operation, Operation | None] = dict.fromkeys(roots)
    pending = list(users)
    for op in pending:
        for source in predecessors(op, fed):
            if source not in users:
                users[source] = op
                pending.append(source)
    return users


def explain_unfed(placeholder: Operation, roots: Sequence[Operation], fed: Collection[Tensor]) -> str:
    """Lines to append to the error: the path from the fetch, the other missing feeds, and the repair."""
    users = needed_ops(roots, fed)
    path = [placeholder]
    while (user := users.get(path[0])) is not None:
        path.insert(0, user)
    names = [op.name for op in path]
    if len(names) > 2 * _ENDS + 1:
        names[_ENDS:-_ENDS] = [f"({len(names) - 2 * _ENDS} more)"]
    lines = [f"The fetch '{names[0]}' needs it: {' <- '.join(names)}"] if len(path) > 1 else []
    others = [op for op in users if op.type == "Placeholder" and op is not placeholder]
    if unfed := [op.name for op in others if op.outputs[0] not in fed]:
        lines.append(f"The fetches also depend on these, which are not fed: {', '.join(unfed[:10])}.")
    if any(op.type == "MergeSummary" for op in path):
        lines.append("A merged summary needs the inputs of all its parts. Merge only those that are fed.")
    lines.append("Add it to feed_dict, or make it with tf.placeholder_with_default.")
    return "".join(f"\n{line}" for line in lines)
