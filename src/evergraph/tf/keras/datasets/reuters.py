"""`tf.keras.datasets.reuters`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.keras.datasets.imdb_reuters import (
        load_reuters as load_data,
        reuters_word_index as get_word_index,
    )

__getattr__ = lazy_names(__name__)
