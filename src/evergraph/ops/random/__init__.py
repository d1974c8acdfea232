"""Random ops. Seeded, they give the numbers of TensorFlow 1.15.5; see docs/seeds.md."""

from evergraph.ops.random.candidates import all_candidate_sampler
from evergraph.ops.random.candidates import compute_accidental_hits
from evergraph.ops.random.candidates import fixed_unigram_candidate_sampler
from evergraph.ops.random.candidates import learned_unigram_candidate_sampler
from evergraph.ops.random.candidates import log_uniform_candidate_sampler
from evergraph.ops.random.candidates import uniform_candidate_sampler
from evergraph.ops.random.choices import categorical
from evergraph.ops.random.choices import multinomial
from evergraph.ops.random.choices import random_crop
from evergraph.ops.random.choices import random_shuffle
from evergraph.ops.random.choices import stateless_categorical
from evergraph.ops.random.choices import stateless_multinomial
from evergraph.ops.random.gamma_poisson import random_gamma
from evergraph.ops.random.gamma_poisson import random_poisson
from evergraph.ops.random.seeds import get_seed
from evergraph.ops.random.seeds import set_random_seed
from evergraph.ops.random.uniform_normal import parameterized_truncated_normal
from evergraph.ops.random.uniform_normal import random_normal
from evergraph.ops.random.uniform_normal import random_uniform
from evergraph.ops.random.uniform_normal import stateless_random_normal
from evergraph.ops.random.uniform_normal import stateless_random_uniform
from evergraph.ops.random.uniform_normal import stateless_truncated_normal
from evergraph.ops.random.uniform_normal import truncated_normal
