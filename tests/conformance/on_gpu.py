"""Comparing conformance cases, run on a GPU, with what 1.15.5 printed on a CPU."""

from tests.conformance.topics import CaseFailed, all_topics
from tests.recordings import read_sections

# These give a bad index, which only the CPU refuses. All their other lines must still be printed.
BAD_INDICES = {
    "compute/nn_ops::case_embedding_lookup_with_max_norm_and_shards",
    "compute/nn_ops::case_sparse_softmax_cross_entropy_checks_its_labels",
    "core/variable_ops::case_writes_with_unusual_operands",
    "core/variables::case_scatter_updates_rows",
}
# These print devices, or use channels first, which Keras builds from other ops where there is a GPU.
# They must run to their end.
WITHOUT_GPU = {
    "compute/layer_options::case_channels_first",
    "core/strategies::case_collective_ops_in_a_group_of_one",
    "keras/backend::case_eagerly",
    "keras/backend::case_in_a_graph",
    "keras/layers::case_channels_first_on_a_cpu",
    "keras/layers::case_pools",
    "keras/recurrent_layers::case_convolutional",
}


def all_cases():
    return [(topic, case) for topic in all_topics() for case in topic.cases]


def difference(topic, case):
    name, wanted = f"{topic.name}::{case}", read_sections(topic.recording)[case]
    try:
        printed = topic.run(case)
    except CaseFailed as error:
        return str(error)
    if name not in BAD_INDICES:
        return None if name in WITHOUT_GPU else topic.first_difference(printed, wanted)
    lines = iter(printed.splitlines())
    for want in wanted.splitlines():
        if "raises InvalidArgumentError" not in want and all(topic.first_difference(x, want) for x in lines):
            return f"never printed: {want}"
    return None
