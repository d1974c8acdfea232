"""Fetching and reading small data sets."""

from __future__ import annotations

import collections
import csv
import hashlib
import http.client
import os
import sys
import urllib.request
from typing import Any

import numpy as np

from evergraph.platform import files, gfile

Dataset = collections.namedtuple("Dataset", "data target")
Datasets = collections.namedtuple("Datasets", "train validation test")

_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 20


def _copy(url: str, file: Any, label: str) -> str:
    """Download with progress on stderr, and return the MD5 sum."""
    digest = hashlib.md5(usedforsecurity=False)
    with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
        total = int(response.headers.get("Content-Length", 0))
        while chunk := response.read(_CHUNK_BYTES):
            file.write(chunk)
            digest.update(chunk)
            print(f"\rDownloading {label}: {file.tell():,} of {total:,} bytes", end="", file=sys.stderr)
    print(file=sys.stderr)
    if file.tell() < total:
        raise OSError(f"the connection closed after {file.tell()} of {total} bytes")
    return digest.hexdigest()


def maybe_download(filename: str, work_directory: Any, source_url: str, *, md5: str | None = None) -> str:
    """The path of `filename` in the folder, downloaded first if it is not there. A failure leaves no file."""
    path = os.path.join(work_directory, filename)
    if gfile.exists(path):
        return path
    gfile.makedirs(work_directory)
    with files.scratch_path(path) as scratch:
        try:
            with open(scratch, "wb") as file:
                found = _copy(source_url, file, filename)
            if md5 not in (None, found):
                raise OSError(f"its MD5 checksum is {found}, not {md5}")
        except (OSError, http.client.HTTPException) as error:
            raise OSError(f"Could not download {source_url}: {error}. Put a copy of it at {path}.") from error
        files.put_in_place(scratch, path)
    return path


def _rows(filename: Any) -> list[list[str]]:
    with files.accessing(filename) as path, open(path, encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.reader(file) if row]


def _split(rows: list[list[str]], target_dtype: Any, features_dtype: Any, target_column: int) -> Dataset:
    targets = [row.pop(target_column) for row in rows]
    return Dataset(np.array(rows, features_dtype), np.array(targets, target_dtype))


def load_csv_with_header(
    filename: Any, target_dtype: Any, features_dtype: Any, target_column: int = -1
) -> Dataset:
    """Features and targets from a file whose first line gives their counts."""
    return _split(_rows(filename)[1:], target_dtype, features_dtype, target_column)


def load_csv_without_header(
    filename: Any, target_dtype: Any, features_dtype: Any, target_column: int = -1
) -> Dataset:
    """Features and targets from a file with a line for each example."""
    return _split(_rows(filename), target_dtype, features_dtype, target_column)
