"""`tensorflow.python.summary.summary`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.summary import (
        Event,
        FileWriter,
        FileWriterCache,
        SessionLog,
        Summary,
        SummaryDescription,
        TaggedRunMetadata,
        audio,
        get_summary_description,
        histogram,
        image,
        merge,
        merge_all,
        scalar,
        tensor_summary,
        text,
    )

__getattr__ = lazy_names(__name__)
