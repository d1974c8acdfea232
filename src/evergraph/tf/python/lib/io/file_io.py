"""`tensorflow.python.lib.io.file_io`."""

import os
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.gfile import (
        atomic_write_string_to_file,
        file_crc32,
        filecmp,
        read_file_to_string,
        write_string_to_file,
    )
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.gfile import (
        Copy as copy,
        DeleteRecursively as delete_recursively,
        Exists as file_exists,
        GFile as FileIO,
        Glob as get_matching_files,
        IsDirectory as is_directory,
        ListDirectory as list_directory,
        MakeDirs as recursive_create_dir,
        MkDir as create_dir,
        Remove as delete_file,
        Rename as rename,
        Stat as stat,
        Walk as walk,
    )
    from evergraph.tf.io.gfile import (
        copy as copy_v2,
        exists as file_exists_v2,
        glob as get_matching_files_v2,
        isdir as is_directory_v2,
        listdir as list_directory_v2,
        makedirs as recursive_create_dir_v2,
        mkdir as create_dir_v2,
        remove as delete_file_v2,
        rename as rename_v2,
        rmtree as delete_recursively_v2,
        stat as stat_v2,
        walk as walk_v2,
    )
    from evergraph.tf.python.framework import errors

__getattr__ = lazy_names(__name__)
