"""`tensorflow.python.keras.utils.generic_utils`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.keras.engine.base_layer import default_layer_name as to_snake_case
    from evergraph.keras.saving.functions import dump_function as func_dump, func_load
    from evergraph.keras.utils.generic_utils import (
        check_for_unexpected_keys,
        is_all_none,
        make_batches,
        object_list_uid,
        serialize_keras_class_and_config,
        slice_arrays,
        validate_kwargs,
    )
    from evergraph.keras.utils.progbar import Progbar
    from evergraph.keras.utils.tf_utils import to_list
    from evergraph.platform.arguments import has_arg
    from evergraph.platform.tf_export import keras_export
    from evergraph.tf.keras.utils import (
        CustomObjectScope,
        custom_object_scope,
        deserialize_keras_object,
        get_custom_objects,
        serialize_keras_object,
    )

__getattr__ = lazy_names(__name__)
