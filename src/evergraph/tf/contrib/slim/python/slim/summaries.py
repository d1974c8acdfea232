"""`tensorflow.contrib.slim.python.slim.summaries`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.slim.summaries import (
        add_histogram_summaries,
        add_histogram_summary,
        add_image_summaries,
        add_image_summary,
        add_scalar_summaries,
        add_scalar_summary,
        add_zero_fraction_summaries,
        add_zero_fraction_summary,
    )
    from evergraph.tf.python.framework import ops

__getattr__ = lazy_names(__name__)
