"""`tf.keras.datasets.imdb`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.keras.datasets.imdb_reuters import (
        imdb_word_index as get_word_index,
        load_imdb as load_data,
    )

__getattr__ = lazy_names(__name__)
