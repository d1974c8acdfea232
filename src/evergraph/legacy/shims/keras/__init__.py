"""Standalone Keras up to 2.3.1, on today's libraries. Only Keras's own modules are changed."""

from __future__ import annotations

from types import ModuleType

from evergraph.legacy.keras_release import is_for_tensorflow_1


def adapt(keras: ModuleType) -> None:
    if is_for_tensorflow_1(keras):
        from evergraph.legacy.shims.keras import (
            arrays,
            configs,
            datasets,
            faults,
            inputs,
            other_releases,
            saving,
            scikit_learn,
            workers,
        )

        for part in (
            arrays,
            configs,
            datasets,
            faults,
            inputs,
            other_releases,
            saving,
            scikit_learn,
            workers,
        ):
            part.adapt(keras)


def adapt_applications(applications: ModuleType) -> None:
    """Keras 2.2.0 to 2.2.2 hand their modules over with a function that `keras_applications` has dropped."""

    def set_keras_submodules(**modules: ModuleType) -> None:
        vars(applications).update({f"_KERAS_{name.upper()}": module for name, module in modules.items()})

    vars(applications).setdefault("set_keras_submodules", set_keras_submodules)
