"""`tensorflow.python.data`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.data import (
        Dataset,
        FixedLengthRecordDataset,
        Iterator,
        TextLineDataset,
        TFRecordDataset,
        make_initializable_iterator,
        make_one_shot_iterator,
    )

__getattr__ = lazy_names(__name__)
