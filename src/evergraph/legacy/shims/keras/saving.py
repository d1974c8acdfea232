"""Keras empties a file before it saves there. Here the earlier file stays until the new one is whole."""

from __future__ import annotations

import functools
import os
import shutil
from collections.abc import Callable
from types import ModuleType

from evergraph.legacy.shims.keras.patching import replace
from evergraph.platform.files import put_in_place, scratch_path


def _through_scratch_file(save: Callable[..., None], io_utils: ModuleType) -> Callable[..., None]:
    @functools.wraps(save)
    def safe_save(
        model: object, filepath: object, overwrite: bool = True, *more: object, **options: object
    ) -> None:
        if not isinstance(filepath, str | os.PathLike) or not os.path.isfile(filepath):
            save(model, filepath, overwrite, *more, **options)
        elif overwrite or io_utils.ask_to_proceed_with_overwrite(filepath):
            path = os.path.realpath(filepath)
            with scratch_path(path) as scratch:
                save(model, scratch, True, *more, **options)
                shutil.copymode(path, scratch)
                put_in_place(scratch, path)

    return safe_save


def adapt(keras: ModuleType) -> None:
    guard = functools.partial(_through_scratch_file, io_utils=keras.utils.io_utils)
    replace("save_model", guard)
    for owner in keras.models.Sequential.__mro__:
        if save_weights := vars(owner).get("save_weights"):
            owner.save_weights = guard(save_weights)
