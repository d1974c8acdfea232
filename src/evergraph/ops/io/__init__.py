"""Ops that read and write files."""

from evergraph.ops.io import remapping
from evergraph.ops.io.checkpoints import restore_v2
from evergraph.ops.io.files import matching_files, read_file, write_file
