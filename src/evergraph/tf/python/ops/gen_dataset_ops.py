"""`tensorflow.python.ops.gen_dataset_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export

__getattr__ = op_builders(
    __name__,
    """AnonymousIterator AnonymousIteratorV2 AnonymousMemoryCache AnonymousMultiDeviceIterator
    AnonymousRandomSeedGenerator BatchDataset BatchDatasetV2 CacheDataset CacheDatasetV2
    ConcatenateDataset DatasetToGraph DatasetToSingleElement DeleteIterator DeleteMemoryCache
    DeleteMultiDeviceIterator DeleteRandomSeedGenerator DeserializeIterator FilterByLastComponentDataset
    FilterDataset FixedLengthRecordDataset FixedLengthRecordDatasetV2 FlatMapDataset GeneratorDataset
    InterleaveDataset Iterator IteratorFromStringHandle IteratorFromStringHandleV2 IteratorGetNext
    IteratorGetNextAsOptional IteratorGetNextSync IteratorToStringHandle IteratorV2 MakeIterator
    MapDataset MapDefun ModelDataset MultiDeviceIterator MultiDeviceIteratorFromStringHandle
    MultiDeviceIteratorGetNextFromShard MultiDeviceIteratorInit MultiDeviceIteratorToStringHandle
    OneShotIterator OptimizeDataset OptionalFromValue OptionalGetValue OptionalHasValue OptionalNone
    PaddedBatchDataset PaddedBatchDatasetV2 ParallelInterleaveDatasetV2 ParallelMapDataset
    PrefetchDataset RangeDataset ReduceDataset RepeatDataset SerializeIterator ShardDataset
    ShuffleAndRepeatDataset ShuffleDataset ShuffleDatasetV2 SkipDataset SparseTensorSliceDataset
    TFRecordDataset TakeDataset TensorDataset TensorSliceDataset TextLineDataset UnwrapDatasetVariant
    WindowDataset WrapDatasetVariant ZipDataset""",
)
