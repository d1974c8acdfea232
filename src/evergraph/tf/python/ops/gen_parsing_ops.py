"""`tensorflow.python.ops.gen_parsing_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import decode_compressed, decode_json_example, parse_tensor, serialize_tensor

__getattr__ = op_builders(
    __name__,
    """DecodeCSV DecodeCompressed DecodeJSONExample DecodePaddedRaw DecodeRaw ParseExample
    ParseSequenceExample ParseSingleExample ParseSingleSequenceExample ParseTensor SerializeTensor
    StringToNumber""",
)
