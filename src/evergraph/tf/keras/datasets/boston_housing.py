"""`tf.keras.datasets.boston_housing`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.keras.datasets.boston_housing import load_boston_housing as load_data

__getattr__ = lazy_names(__name__)
