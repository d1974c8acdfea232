"""TensorProtos that do not hold what they declare."""

import pytest

from evergraph.graph import dtypes
from evergraph.graph.tensor_protos import make_ndarray, make_tensor_proto


@pytest.mark.parametrize(
    ("value", "size", "complaint"),
    [
        ([1.0, 2.0], 2**50, "but holds 8"),
        ([1.0], 2**50, "the limit is"),
        ([1.0], -1, "fully known shape"),
        ([True, False], 1, "Too many elements"),
    ],
)
def test_a_false_size_is_refused_before_allocating(value, size, complaint):
    proto = make_tensor_proto(value)
    proto.tensor_shape.dim[0].size = size

    with pytest.raises(ValueError, match=complaint):
        make_ndarray(proto)


def test_bfloat16_is_stored_as_its_sixteen_bits():
    proto = make_tensor_proto([1.0, -2.5], dtypes.bfloat16)

    assert list(proto.half_val) == [0x3F80, 0xC020]
    assert make_ndarray(proto).tolist() == [1.0, -2.5]
