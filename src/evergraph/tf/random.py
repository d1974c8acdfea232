"""`tf.random`."""

from evergraph.ops import all_candidate_sampler
from evergraph.ops import fixed_unigram_candidate_sampler
from evergraph.ops import learned_unigram_candidate_sampler
from evergraph.ops import log_uniform_candidate_sampler
from evergraph.ops import uniform_candidate_sampler
from evergraph.ops import categorical
from evergraph.ops import get_seed
from evergraph.ops import multinomial
from evergraph.ops import random_gamma as gamma
from evergraph.ops import random_normal as normal
from evergraph.ops import random_poisson as poisson
from evergraph.ops import random_shuffle as shuffle
from evergraph.ops import random_uniform as uniform
from evergraph.ops import set_random_seed
from evergraph.ops import stateless_categorical
from evergraph.ops import stateless_multinomial
from evergraph.ops import stateless_random_normal as stateless_normal
from evergraph.ops import stateless_random_uniform as stateless_uniform
from evergraph.ops import stateless_truncated_normal
from evergraph.ops import truncated_normal
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
