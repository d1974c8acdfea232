"""`tf.resource_loader`."""

from evergraph.platform.resource_loader import get_data_files_path
from evergraph.platform.resource_loader import get_path_to_datafile
from evergraph.platform.resource_loader import get_root_dir_with_all_resources
from evergraph.platform.resource_loader import load_resource
from evergraph.platform.resource_loader import readahead_file_path
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
