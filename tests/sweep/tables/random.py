"""Random ops, whose seeded values must equal TensorFlow's."""

import numpy as np
import tensorflow as tf

from tests.sweep import ALL, DTYPE, FLOATS, const, given, positive, raw, sweep

SHAPES = [const([2, 3]), const([]), const([0, 2]), const([7]), const([30, 41]), given(np.int64([3, 1]))]
BAD_SHAPES = [const([2, -1]), const(3), const([2.0])]
SEED = given(np.int32([3, -4]))
WIDE_INTS = ("int32", "int64")

for name in ("uniform", "normal", "truncated_normal"):
    sample, stateless = getattr(tf.random, name), getattr(tf.random, "stateless_" + name)
    sweep(name, sample, [(shape, {"dtype": DTYPE}) for shape in SHAPES], dtypes=FLOATS)
    sweep(name + "_large", sample, [(const([300_001]), {"dtype": DTYPE})], dtypes=["float32", "float64"])
    sweep(name + "_parameters", sample, [(const([2, 3]), [3], [], {"seed": 4}), *BAD_SHAPES])
    cases = [(shape, SEED, {"dtype": DTYPE}) for shape in SHAPES[:5]]
    sweep("stateless_" + name, stateless, [*cases, (const([2]), const([1, 2, 3]))], dtypes=FLOATS)

RANGES = [(0, 3), (-100, 100), (-(2**31), 2**31 - 1), (2, 2), (0, None)]
sweep("uniform_int", tf.random.uniform, [(const([7]), *r, DTYPE) for r in RANGES], dtypes=WIDE_INTS)
sweep(
    "stateless_uniform_int",
    tf.random.stateless_uniform,
    [(const([7]), const([2**40, 1]), *r, DTYPE) for r in RANGES],
    dtypes=WIDE_INTS,
)


# The bounds select each of the three samplers, and their mirror images.
BOUNDS = [(-2.0, 2.0), (0.5, 0.7), (0.5, 9.0), (-float("inf"), -1.0)]
sweep(
    "parameterized_truncated_normal",
    raw("ParameterizedTruncatedNormal", seed=1),
    [(const([2, 130]), given(means), 0.5, *bounds) for means in (0.0, [0.0, 0.3]) for bounds in BOUNDS],
    dtypes=("float32", "float64"),
    gradients=0,
)

sweep("shuffle", tf.random.shuffle, [[9], [4, 2], [1, 3], [], [0], [3, 0]], dtypes=ALL)
sweep("crop", tf.random_crop, [([5, 6, 2], const([2, 3, 2])), ([2], const([3]))])

LOGITS = [([3, 4], 5), ([1, 2], 0), ([0, 2], 1), ([2, 0], 1), ([3], 1), (given([[-np.inf, 0, np.nan, 1]]), 9)]
sweep("categorical", tf.random.categorical, LOGITS, dtypes=FLOATS)
sweep("multinomial", tf.multinomial, [([2, 3], 4, {"output_dtype": tf.int32, "seed": 2})])
sweep("stateless_categorical", tf.random.stateless_categorical, [([3, 4], 5, SEED)])
sweep("stateless_multinomial", tf.random.stateless_multinomial, [([3, 4], 2, SEED, tf.int32)])

GAMMAS = [(const([40]), given([0.3, 1.0, 2.5, 80.0]), None), (const([]), positive([2, 1]), positive([3]))]
sweep("gamma", tf.random.gamma, [(*case, DTYPE) for case in GAMMAS], dtypes=("float32", "float64"))
sweep("gamma_empty", tf.random.gamma, [(const([0]), positive([2]))], gradients=0)
sweep("RandomGammaGrad", raw("RandomGammaGrad"), [(positive([2, 3]), positive([3]))])
RATES = given([0.0, 0.4, 9.5, 10.0, 300.0])
sweep("poisson", tf.random.poisson, [(RATES, const([30]), DTYPE)], dtypes=("float32", "float64", "int64"))

LABELS = given(np.int64([[0, 3], [7, 3], [1, 2]]))
SAMPLINGS = [
    (LABELS, 2, 6, True, 9),
    (LABELS, 2, 20, False, 8),
    (LABELS, 2, 5, True, 1000),
    (LABELS, 1, 2, True, 9),
    (LABELS, 2, 10, True, 9),
]
for name in ("uniform", "log_uniform", "learned_unigram"):
    sweep(name + "_candidates", getattr(tf.nn, name + "_candidate_sampler"), SAMPLINGS)
sweep(
    "ThreadUnsafeUnigramCandidateSampler",
    raw("ThreadUnsafeUnigramCandidateSampler", num_true=2, num_sampled=4, unique=False, range_max=9, seed=3),
    [LABELS],
)
COUNTS = [5.0, 1.0, 8.0, 2.0, 2.0, 9.0, 3.0, 4.0]
sweep(
    "fixed_unigram_candidates",
    tf.nn.fixed_unigram_candidate_sampler,
    [
        (LABELS, 2, 30, False, 8, {"unigrams": COUNTS}),
        (LABELS, 2, 5, True, 10, {"unigrams": COUNTS, "distortion": 0.75, "num_reserved_ids": 2}),
        (LABELS, 2, 9, False, 4, {"unigrams": COUNTS, "num_shards": 2, "shard": 1}),
    ],
)
sweep("all_candidates", tf.nn.all_candidate_sampler, [(LABELS, 2, 8, True)])
sweep(
    "accidental_hits",
    tf.nn.compute_accidental_hits,
    [(LABELS, given(np.int64(c)), 2) for c in ([3, 9, 0, 3, 2], [5], [])],
)
