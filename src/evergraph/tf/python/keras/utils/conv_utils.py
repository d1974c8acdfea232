"""`tensorflow.python.keras.utils.conv_utils`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.layers.conv_utils import conv_input_length, conv_output_length, convert_data_format
    from evergraph.layers.standard.windows import per_axis as normalize_tuple

__getattr__ = lazy_names(__name__)
