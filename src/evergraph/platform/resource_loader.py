"""`tf.resource_loader`: data files that sit beside the code that asks for them."""

from __future__ import annotations

import os
import sys
from pathlib import Path


def _folder_of_caller() -> str:
    return os.path.dirname(sys._getframe(2).f_code.co_filename)


def get_data_files_path() -> str:
    """The folder of the calling source file."""
    return _folder_of_caller()


def get_path_to_datafile(path: str) -> str:
    """`path`, taken from the folder of the calling source file."""
    return os.path.join(_folder_of_caller(), path)


def get_root_dir_with_all_resources() -> str:
    """The folder that `load_resource` starts from: the library's own."""
    return str(Path(__file__).parents[1])


def load_resource(path: str) -> bytes:
    """The contents of a file, given by an absolute path or one inside the library."""
    return Path(get_root_dir_with_all_resources(), path).read_bytes()


def readahead_file_path(path: str, readahead: str = "128M") -> str:
    """`path` itself: local files need no hint to be read ahead."""
    return path
