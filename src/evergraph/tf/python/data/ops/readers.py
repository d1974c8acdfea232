"""`tensorflow.python.data.ops.readers`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.data import (
        FixedLengthRecordDataset as FixedLengthRecordDatasetV2,
        TextLineDataset as TextLineDatasetV2,
        TFRecordDataset as TFRecordDatasetV2,
    )
    from evergraph.tf.data import (
        FixedLengthRecordDataset,
        FixedLengthRecordDataset as FixedLengthRecordDatasetV1,
        FixedLengthRecordDataset as _FixedLengthRecordDataset,
        TextLineDataset,
        TextLineDataset as TextLineDatasetV1,
        TextLineDataset as _TextLineDataset,
        TFRecordDataset,
        TFRecordDataset as TFRecordDatasetV1,
        TFRecordDataset as _TFRecordDataset,
    )

__getattr__ = lazy_names(__name__)
