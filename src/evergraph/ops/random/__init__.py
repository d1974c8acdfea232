"""Random ops. Seeded, they give the numbers of TensorFlow 1.15.5; see docs/seeds.md."""

from evergraph.ops.random.bounded_normal import parameterized_truncated_normal
from evergraph.ops.random.candidates import (
    all_candidate_sampler,
    compute_accidental_hits,
    fixed_unigram_candidate_sampler,
    learned_unigram_candidate_sampler,
    log_uniform_candidate_sampler,
    uniform_candidate_sampler,
)
from evergraph.ops.random.gamma_poisson import random_gamma, random_poisson
from evergraph.ops.random.seeds import get_seed, set_random_seed
from evergraph.ops.random.shuffle_multinomial import (
    categorical,
    multinomial,
    random_crop,
    random_shuffle,
    stateless_categorical,
    stateless_multinomial,
)
from evergraph.ops.random.uniform_normal import (
    random_normal,
    random_uniform,
    stateless_random_normal,
    stateless_random_uniform,
    stateless_truncated_normal,
    truncated_normal,
)
