"""The variable report: what a graph's variables are, and how each came to be."""

from evergraph.inspection.variables.report import VariableReport, report_of
