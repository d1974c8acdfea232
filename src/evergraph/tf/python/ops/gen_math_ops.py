"""`tensorflow.python.ops.gen_math_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import (
        acos,
        acosh,
        add,
        arg_max,
        arg_min,
        asin,
        asinh,
        atan,
        atan2,
        atanh,
        betainc,
        ceil,
        cos,
        cosh,
        cross,
        digamma,
        erf,
        erfc,
        exp,
        expm1,
        floor,
        floor_div,
        floormod as floor_mod,
        greater,
        greater_equal,
        igamma,
        igammac,
        is_finite,
        is_inf,
        is_nan,
        less,
        less_equal,
        lgamma,
        lin_space,
        log,
        log1p,
        logical_and,
        logical_not,
        logical_or,
        maximum,
        minimum,
        negative as neg,
        polygamma,
        realdiv as real_div,
        reciprocal,
        rint,
        rsqrt,
        segment_max,
        segment_mean,
        segment_min,
        segment_prod,
        segment_sum,
        sign,
        sin,
        sinh,
        sparse_matmul as sparse_mat_mul,
        sqrt,
        square,
        squared_difference,
        tan,
        tanh,
        truncatediv as truncate_div,
        truncatemod as truncate_mod,
        unsorted_segment_max,
        unsorted_segment_min,
        unsorted_segment_prod,
        unsorted_segment_sum,
        zeta,
    )
    from evergraph.tf.math import bessel_i0e, bessel_i1e, nextafter as next_after, xdivy, xlogy

__getattr__ = op_builders(
    __name__,
    """Abs AccumulateNV2 Acos Acosh Add AddN AddV2 All Angle Any ApproximateEqual ArgMax ArgMin Asin Asinh
    Atan Atan2 Atanh BatchMatMul BatchMatMulV2 BesselI0e BesselI1e Betainc Bincount Bucketize Cast Ceil
    ClipByValue CompareAndBitpack Complex ComplexAbs Conj Cos Cosh Cross Cumprod Cumsum
    CumulativeLogsumexp Digamma Div DivNoNan Equal Erf Erfc EuclideanNorm Exp Expm1 Floor FloorDiv
    FloorMod Greater GreaterEqual HistogramFixedWidth Igamma IgammaGradA Igammac Imag Inv InvGrad
    IsFinite IsInf IsNan Less LessEqual Lgamma LinSpace Log Log1p LogicalAnd LogicalNot LogicalOr MatMul
    Max Maximum Mean Min Minimum Mod Mul MulNoNan Neg NextAfter NotEqual Polygamma Pow Prod
    QuantizeDownAndShrinkRange QuantizedAdd QuantizedMatMul QuantizedMul Range Real RealDiv Reciprocal
    ReciprocalGrad RequantizationRange RequantizationRangePerChannel Requantize RequantizePerChannel
    Rint Round Rsqrt RsqrtGrad SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum Select SelectV2
    Sigmoid SigmoidGrad Sign Sin Sinh SparseMatMul SparseSegmentMean SparseSegmentMeanGrad
    SparseSegmentMeanWithNumSegments SparseSegmentSqrtN SparseSegmentSqrtNGrad
    SparseSegmentSqrtNWithNumSegments SparseSegmentSum SparseSegmentSumWithNumSegments Sqrt SqrtGrad
    Square SquaredDifference Sub Sum Tan Tanh TanhGrad TruncateDiv TruncateMod UnsortedSegmentMax
    UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum Xdivy Xlogy Zeta""",
)
