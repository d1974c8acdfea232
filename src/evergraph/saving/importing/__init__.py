"""Turning a `GraphDef` into operations. Nothing in a stored graph ever becomes code."""

from evergraph.saving.importing.graph_def import import_graph_def, import_nodes
