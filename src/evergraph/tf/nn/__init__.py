"""`tf.nn`."""

from evergraph.ops import all_candidate_sampler
from evergraph.ops import fixed_unigram_candidate_sampler
from evergraph.ops import learned_unigram_candidate_sampler
from evergraph.ops import log_uniform_candidate_sampler
from evergraph.ops import uniform_candidate_sampler
from evergraph.ops import compute_accidental_hits
