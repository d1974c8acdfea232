"""The op that a loader runs once it has restored the variables."""

from __future__ import annotations

from evergraph import ops, variables
from evergraph.graph import GraphKeys, Operation, control_dependencies, get_collection


def main_op() -> Operation:
    """An op that initializes all variables and tables."""
    initializers = [variables.global_variables_initializer(), variables.local_variables_initializer()]
    tables = ops.group(*get_collection(GraphKeys.TABLE_INITIALIZERS), name="init_all_tables")
    return ops.group(*initializers, tables)


def main_op_with_restore(restore_op_name: Operation) -> Operation:
    """`main_op`, together with a restore op."""
    with control_dependencies([main_op()]):
        return ops.group(restore_op_name)
