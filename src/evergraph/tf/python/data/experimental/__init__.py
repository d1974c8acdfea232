"""`tensorflow.python.data.experimental`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.graph.specs import TypeSpec as Structure
    from evergraph.tf.data.experimental import (
        AUTOTUNE,
        INFINITE_CARDINALITY,
        UNKNOWN_CARDINALITY,
        Counter,
        CsvDataset,
        DatasetStructure,
        DistributeOptions,
        MapVectorizationOptions,
        OptimizationOptions,
        Optional,
        OptionalStructure,
        RandomDataset,
        Reducer,
        SparseTensorStructure,
        SqlDataset,
        TensorStructure,
        TFRecordWriter,
        ThreadingOptions,
        bucket_by_sequence_length,
        cardinality,
        choose_from_datasets,
        copy_to_device,
        dense_to_sparse_batch,
        enumerate_dataset,
        from_variant,
        get_next_as_optional,
        get_single_element,
        get_structure,
        group_by_reducer,
        group_by_window,
        ignore_errors,
        make_batched_features_dataset,
        make_csv_dataset,
        make_saveable_from_iterator,
        map_and_batch,
        map_and_batch_with_legacy_function,
        parallel_interleave,
        parse_example_dataset,
        prefetch_to_device,
        rejection_resample,
        sample_from_datasets,
        scan,
        shuffle_and_repeat,
        take_while,
        to_variant,
        unbatch,
        unique,
    )

__getattr__ = lazy_names(__name__)
