"""tf.quantization"""

from evergraph.ops import fake_quant_with_min_max_args
from evergraph.ops import fake_quant_with_min_max_args_gradient
from evergraph.ops import fake_quant_with_min_max_vars
from evergraph.ops import fake_quant_with_min_max_vars_gradient
from evergraph.ops import fake_quant_with_min_max_vars_per_channel
from evergraph.ops import fake_quant_with_min_max_vars_per_channel_gradient
from evergraph.ops import quantize_and_dequantize
from evergraph.ops import dequantize
from evergraph.ops import quantize
from evergraph.ops import quantized_concat
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
