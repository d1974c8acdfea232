"""`tf.nn`."""

from evergraph.ops import all_candidate_sampler
from evergraph.ops import fixed_unigram_candidate_sampler
from evergraph.ops import learned_unigram_candidate_sampler
from evergraph.ops import log_uniform_candidate_sampler
from evergraph.ops import uniform_candidate_sampler
from evergraph.ops import compute_accidental_hits
from evergraph.ops import space_to_batch
from evergraph.ops import depth_to_space
from evergraph.ops import space_to_depth
from evergraph.ops import sigmoid
from evergraph.ops import tanh
