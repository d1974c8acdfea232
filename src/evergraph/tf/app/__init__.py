"""`tf.app`."""

from evergraph.platform.app import run
from evergraph.tf import flags
