"""`tensorflow.python.platform.resource_loader`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.resource_loader import (
        get_data_files_path,
        get_path_to_datafile,
        get_root_dir_with_all_resources,
        load_resource,
        readahead_file_path,
    )

__getattr__ = lazy_names(__name__)
