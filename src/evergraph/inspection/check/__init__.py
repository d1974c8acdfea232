"""`evergraph check`: what in a program or a stored graph will not work. Nothing that it reads is run."""

from evergraph.inspection.check.files import check_paths
from evergraph.inspection.check.findings import Finding, Verdict
