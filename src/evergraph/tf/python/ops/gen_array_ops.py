"""`tensorflow.python.ops.gen_array_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import (
        batch_to_space_nd,
        bitcast,
        broadcast_to,
        check_numerics,
        dequantize,
        diag,
        diag_part,
        extract_volume_patches,
        fake_quant_with_min_max_args,
        fake_quant_with_min_max_args_gradient,
        fake_quant_with_min_max_vars,
        fake_quant_with_min_max_vars_gradient,
        fake_quant_with_min_max_vars_per_channel,
        fake_quant_with_min_max_vars_per_channel_gradient,
        guarantee_const,
        identity_n,
        invert_permutation,
        matrix_band_part,
        quantized_concat,
        reverse_v2,
        scatter_nd,
        space_to_batch_nd,
        stop_gradient,
        tensor_scatter_add,
        tensor_scatter_sub,
        tensor_scatter_update,
        tile,
        unravel_index,
    )

__getattr__ = op_builders(
    __name__,
    """BatchMatrixBandPart BatchMatrixDiag BatchMatrixDiagPart BatchMatrixSetDiag BatchToSpace
    BatchToSpaceND Bitcast BroadcastArgs BroadcastGradientArgs BroadcastTo CheckNumerics Concat
    ConcatOffset ConcatV2 ConjugateTranspose Const DebugGradientIdentity DebugGradientRefIdentity
    DeepCopy DepthToSpace Dequantize Diag DiagPart EditDistance Empty EnsureShape ExpandDims
    ExtractImagePatches ExtractVolumePatches FakeQuantWithMinMaxArgs FakeQuantWithMinMaxArgsGradient
    FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsGradient FakeQuantWithMinMaxVarsPerChannel
    FakeQuantWithMinMaxVarsPerChannelGradient Fill Fingerprint Gather GatherNd GatherV2 GuaranteeConst
    Identity IdentityN ImmutableConst InplaceAdd InplaceSub InplaceUpdate InvertPermutation ListDiff
    LowerBound MatrixBandPart MatrixDiag MatrixDiagPart MatrixDiagPartV2 MatrixDiagV2 MatrixSetDiag
    MatrixSetDiagV2 MirrorPad MirrorPadGrad OneHot OnesLike Pack Pad PadV2 ParallelConcat Placeholder
    PlaceholderV2 PlaceholderWithDefault PreventGradient QuantizeAndDequantize QuantizeAndDequantizeV2
    QuantizeAndDequantizeV3 QuantizeV2 QuantizedConcat QuantizedInstanceNorm QuantizedReshape Rank
    RefIdentity Reshape ResourceStridedSliceAssign Reverse ReverseSequence ReverseV2 ScatterNd
    ScatterNdNonAliasingAdd Shape ShapeN Size Slice Snapshot SpaceToBatch SpaceToBatchND SpaceToDepth
    Split SplitV Squeeze StopGradient StridedSlice StridedSliceAssign StridedSliceGrad TensorScatterAdd
    TensorScatterSub TensorScatterUpdate TensorStridedSliceUpdate Tile TileGrad Transpose Unique
    UniqueV2 UniqueWithCounts UniqueWithCountsV2 Unpack UnravelIndex UpperBound Where ZerosLike""",
)
