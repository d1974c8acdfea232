"""Elementwise math: arithmetic, operators, comparisons, casts and special functions."""

import operator

import numpy as np
import tensorflow as tf

from tests.sweep import (
    COMPLEX,
    FLOATS,
    NUMBERS,
    between,
    booleans,
    const,
    given,
    nonzero,
    positive,
    raw,
    strings,
    sweep,
    unit,
)

DOUBLE = ["float64", "float32"]
SMOOTH = ["float64", "float16", "complex64"]
WHOLE = ["int32", "int64", "uint8"]
ONE = [[2, 3], []]
PAIRS = [([2, 3], [3]), ([2, 1], [3, 1, 2]), ([], [0, 2])]

sweep("add", tf.add, PAIRS + [([2, 3], 1), ([2, 3], [2])], dtypes=NUMBERS)
sweep("add_strings", operator.add, [(strings([2, 1]), strings([2])), (strings([]), "!")])
sweep("subtract", tf.subtract, PAIRS, dtypes=NUMBERS)
sweep("multiply", tf.multiply, PAIRS, dtypes=NUMBERS, gradients=2)
sweep("multiply_unknown_rank", tf.multiply, PAIRS + [([2, 3], 2)], shapes=["unknown"])
sweep("squared_difference", tf.squared_difference, PAIRS, dtypes=DOUBLE + ["int32"], gradients=2)
sweep("pow", tf.pow, PAIRS + [([3], 2)], dtypes=SMOOTH + ["int32"], domain=positive, gradients=2)
sweep("scalar_mul", tf.scalar_mul, [(2, [3]), ([2], [2])])
sweep("polyval", lambda a, b, x: tf.math.polyval([a, b, 2.0], x), [([3], [], [2, 3])])
sweep("nextafter", tf.math.nextafter, PAIRS[:1], dtypes=DOUBLE, tolerance=0)
for name in ["maximum", "minimum"]:
    sweep(name, getattr(tf, name), PAIRS + [(given([1, 2]), given([2, 2]))], dtypes=["float32", "int64"])
for name in ["div", "truediv", "divide", "floordiv", "floor_div", "floormod", "truncatemod"]:
    sweep(name, getattr(tf, name), PAIRS[:1], dtypes=["float32", "int32", "int64"], domain=nonzero)
sweep("realdiv", tf.realdiv, PAIRS, dtypes=SMOOTH, domain=nonzero, gradients=2)
sweep("truncatediv", tf.truncatediv, PAIRS[:1], dtypes=WHOLE, domain=nonzero)
sweep("Div", raw("Div"), PAIRS[:1], dtypes=["float32", "int32"], domain=nonzero)
sweep("Mod", raw("Mod"), PAIRS[:1], dtypes=["float32", "int32"], domain=nonzero)
for name in ["floordiv", "floormod"]:
    sweep(
        name + "_by_zero",
        getattr(tf, name),
        [(given([1, 2]), given([1, 0])), (given([0]), 1)],
        dtypes=["int32"],
    )
for name in ["divide_no_nan", "multiply_no_nan", "xlogy", "xdivy"]:
    sweep(name, getattr(tf.math, name), [(given([0, 2, 0, 3]), given([0, 4, 2, 1]))], dtypes=DOUBLE)
sweep("reciprocal_no_nan", tf.math.reciprocal_no_nan, [given([0, 2])])

for name in ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lt", "le", "gt", "ge"]:
    cases = [([2, 2], 2), (3, [2]), (const(positive([2])), [2])]
    sweep("operator_" + name, getattr(operator, name), cases, dtypes=["float32", "int32"], domain=positive)
for name in ["and_", "or_", "xor"]:
    sweep(
        "operator_" + name,
        getattr(operator, name),
        [(booleans([2, 3]), booleans([3])), (True, booleans([3]))],
    )
sweep("operator_matmul", operator.matmul, [([2, 3], [3, 2]), (const(np.eye(2)), [2, 3])])
sweep("operator_unary", lambda x: [-x, abs(x), ~(x > 0)], ONE)

for name in ["less", "less_equal", "greater", "greater_equal", "equal", "not_equal"]:
    sweep(name, getattr(tf, name), PAIRS[:1] + [(given([1, 2, 3]), 2)], dtypes=["float32", "int64", "uint8"])
for name in ["equal", "not_equal"]:
    cases = [(given(["a", "b"]), "a"), (given("a"), given("a")), (booleans([4]), True), ([2], [3])]
    sweep(name + "_other", getattr(tf, name), cases)
sweep("Equal_lenient", raw("Equal", incompatible_shape_error=False), [([2], [3])])
sweep("ApproximateEqual", raw("ApproximateEqual", tolerance=0.5), [([6], [6])])
for name in ["logical_and", "logical_or", "logical_xor"]:
    sweep(name, getattr(tf, name), [(booleans([3, 2]), booleans([2]))])
sweep("logical_not", tf.logical_not, [booleans([4]), booleans([])])
for name in ["is_nan", "is_inf", "is_finite"]:
    sweep(name, getattr(tf, name), [given([1, np.nan, -np.inf])], dtypes=FLOATS)

for target in ["float16", "float64", "int32", "uint16", "bool", "complex64"]:
    sweep(
        "cast_" + target, tf.cast, [(between(0, 9, [4]), target)], dtypes=["float32", "int64", "complex128"]
    )
sweep("cast_string", tf.cast, [(given(["1"]), "float32"), ([2], "string"), (given(["1"]), "string")])
sweep("cast_bfloat16", lambda x: tf.to_float(tf.to_bfloat16(x)), [[6]], tolerance=1e-6)
sweep(
    "Cast_truncating",
    raw("Cast", DstT=tf.float32, Truncate=True),
    [[6]],
    dtypes=["float64"],
    tolerance=0,
    gradients=0,
)
sweep(
    "saturate_cast",
    tf.saturate_cast,
    [(given([-300, 5, 300]), "uint8"), ([2], "int64")],
    dtypes=["float32", "int32"],
)
for name in ["to_float", "to_double", "to_int32", "to_int64", "to_complex64", "to_complex128"]:
    sweep(name, getattr(tf, name), [[3]])

for name in ["negative", "abs", "sign", "square"]:
    sweep(name, getattr(tf, name), ONE, dtypes=SMOOTH + ["int32"], gradients=2)
for name in ["floor", "ceil", "rint", "round"]:
    sweep(name, getattr(tf, name), [given([-1.5, 0.5, 1.5, 2.7])], dtypes=["float32", "int32"])
for name in ["exp", "expm1", "sin", "cos", "tan", "sinh", "cosh", "tanh", "sigmoid", "asinh", "atanh"]:
    sweep(name, getattr(tf, name), ONE[:1], dtypes=SMOOTH, domain=unit, gradients=2)
for name in ["asin", "acos", "atan", "erf", "erfc", "log_sigmoid"]:
    sweep(name, getattr(tf, name), ONE[:1], dtypes=DOUBLE, domain=unit, gradients=2)
for name in ["log", "log1p", "sqrt", "rsqrt", "reciprocal"]:
    sweep(name, getattr(tf, name), ONE[:1], dtypes=SMOOTH, domain=positive, gradients=2)
    sweep(name + "_at_zero", lambda x, name=name: getattr(tf, name)(x) * [0, 1], [given([0, 0])])
sweep("Inv", raw("Inv"), ONE[:1], dtypes=DOUBLE, domain=positive, gradients=2)
for name in ["TanhGrad", "SigmoidGrad", "SqrtGrad", "RsqrtGrad", "ReciprocalGrad", "InvGrad"]:
    sweep(name, raw(name), [([3], [3])], dtypes=["float64", "complex64"], domain=nonzero, gradients=0)
sweep("acosh", tf.acosh, [between(1.5, 4, [3])], dtypes=DOUBLE, gradients=2)
sweep("atan2", tf.atan2, [([2, 3], [2, 3])], dtypes=DOUBLE, gradients=2)

for name in ["lgamma", "digamma", "lbeta"]:
    sweep(name, getattr(tf, name), ONE[:1], dtypes=DOUBLE, domain=positive, gradients=2)
for name in ["bessel_i0", "bessel_i1", "bessel_i0e", "bessel_i1e"]:
    sweep(name, getattr(tf.math, name), [given([-2, 0, 0.5, 9])], dtypes=DOUBLE)
for name in ["igamma", "igammac"]:
    sweep(
        name,
        getattr(tf, name),
        [([2, 3], [3]), (given([50, 0.01]), given([45, 2]))],
        dtypes=DOUBLE,
        domain=positive,
    )
    sweep(name + "_edges", getattr(tf, name), [(given([0, 1, -1]), given([1, 0, 1]))], gradients=0)
sweep("IgammaGradA", raw("IgammaGradA"), [([3], [3])], dtypes=DOUBLE, domain=positive, gradients=0)
sweep("polygamma", tf.polygamma, [(given([0, 1, 2, 3]), positive([4]))], dtypes=DOUBLE)
sweep("zeta", tf.zeta, [(between(1.5, 4, [3]), positive([2, 3]))], dtypes=DOUBLE)
sweep("betainc", tf.betainc, [([3], [3], between(0.1, 0.9, [3]))], dtypes=DOUBLE, domain=positive)

sweep("complex", tf.complex, PAIRS[:1], dtypes=DOUBLE + ["int32"])
for name in ["real", "imag", "angle", "conj"]:
    sweep(name, getattr(tf, name), ONE[:1], dtypes=COMPLEX + ("float32",))

for name in ["bitwise_and", "bitwise_or", "bitwise_xor"]:
    sweep(name, getattr(tf.bitwise, name), PAIRS[:1], dtypes=["int32", "uint8", "uint16"])
for name in ["left_shift", "right_shift"]:
    cases = [(given([1, 100, 127]), given([3, 2, 100]))]
    sweep(name, getattr(tf.bitwise, name), cases, dtypes=["int32", "int8", "uint16", "uint64"])
sweep("invert", tf.bitwise.invert, ONE, dtypes=["int32", "uint16", "uint32"])
sweep("PopulationCount", raw("PopulationCount"), ONE, dtypes=["int32", "uint8"])
sweep("CompareAndBitpack", raw("CompareAndBitpack"), [([2, 16], [])])
sweep(
    "BroadcastGradientArgs",
    raw("BroadcastGradientArgs"),
    [(given([2, 1, 1]), given([3, 1])), (given([1, 2]), given([1, 2])), (given([2]), given([3]))],
    dtypes=["int32", "int64"],
)
