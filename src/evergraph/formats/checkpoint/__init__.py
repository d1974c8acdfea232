"""Checkpoint files of both versions."""

from evergraph.formats.checkpoint.bundle_reader import BundleReader
from evergraph.formats.checkpoint.bundle_writer import merge_bundles, remove_bundle, write_bundle
from evergraph.formats.checkpoint.locating import (
    describe_folder,
    describe_shards,
    open_checkpoint,
    reading_from,
)
from evergraph.formats.checkpoint.reader import Reader
from evergraph.formats.checkpoint.tensors import (
    Piece,
    Region,
    StoredTensor,
    dtype_name,
    parse_slice_spec,
    region_shape,
    slice_spec,
)
from evergraph.formats.checkpoint.version1 import Version1Reader, write_version1
