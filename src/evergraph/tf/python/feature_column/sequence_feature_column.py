"""`tensorflow.python.feature_column.sequence_feature_column`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.estimator.columns.numeric import SequenceNumericColumn
    from evergraph.platform.tf_export import keras_export, tf_export
    from evergraph.tf.feature_column import (
        sequence_categorical_column_with_hash_bucket,
        sequence_categorical_column_with_identity,
        sequence_categorical_column_with_vocabulary_file,
        sequence_categorical_column_with_vocabulary_list,
        sequence_numeric_column,
    )
    from evergraph.tf.keras.experimental import SequenceFeatures

__getattr__ = lazy_names(__name__)
