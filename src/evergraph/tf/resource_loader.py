"""`tf.resource_loader`."""

from evergraph.platform.resource_loader import (
    get_data_files_path,
    get_path_to_datafile,
    get_root_dir_with_all_resources,
    load_resource,
    readahead_file_path,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
