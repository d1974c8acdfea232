"""`tensorflow.python.ops.summary_ops_v2`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.contrib.summary import (
        SummaryWriter,
        all_summary_ops as all_v2_summary_ops,
        always_record_summaries,
        audio,
        create_file_writer,
        create_summary_file_writer,
        eval_dir,
        flush,
        flush as _flush_fn,
        generic,
        graph,
        graph as _graph,
        histogram,
        image,
        import_event,
        initialize,
        never_record_summaries,
        record_summaries_every_n_global_steps,
        scalar,
        should_record_summaries,
        summary_writer_initializer_op,
    )

__getattr__ = lazy_names(__name__)
