"""Models give the session's values, over the sweep's rows and random graphs. `to_onnx` itself compares them.

EVERY=1 in the environment takes all rows and 500 graphs, in place of a sample.
"""

import os

import pytest
import tensorflow as tf

import evergraph
from tests.fuzz.graphs import RandomGraph
from tests.sweep.observe import Call
from tests.sweep.rows import read_recordings, read_table

EVERY = bool(os.environ.get("EVERY"))
TABLES = (
    *(
        "array_indexing",
        "array_rearranging",
        "array_shapes",
        "control_flow",
        "elementwise",
        "image",
        "linalg",
    ),
    *("losses", "nn", "nn_windows", "recurrent", "reductions", "signal", "tensor_lists"),
)
# These show what docs/onnx.md says may differ: NaN, infinities, ties, rounding before a cast, unfit shapes.
DIFFERING = {
    *("unique", "unique_with_counts", "reduce_max_nan", "reduce_min_nan"),
    *("area_around_infinity", "bilinear_around_infinity", "suppression_ties", "combined_suppression_ties"),
    *("resize_to_levels", "Equal_lenient"),
}
# Every case of these must convert. They stand for the lowerings that whole models do not reach.
SAMPLE = {
    *(
        "gather_nd",
        "one_hot",
        "scatter_nd",
        "dynamic_stitch",
        "reverse_sequence",
        "space_to_batch_nd",
        "roll",
    ),
    *("depth_to_space", "matrix_band_part", "cumprod", "segment_mean", "floormod", "atan2", "erfc", "inv"),
    *("lrn", "max_pool_with_argmax", "ctc_greedy_decoder", "in_top_k", "crop_and_resize", "ssim"),
}
ROWS = [(table, name) for table in TABLES for name in read_recordings(table) if name not in DIFFERING]


@pytest.mark.parametrize(("table", "name"), [row for row in ROWS if EVERY or row[1] in SAMPLE])
def test_row(table, name):
    row, differences = read_table(table)[name], []
    dtypes = [getattr(each, "name", each) for each in row.dtypes]
    for case in row.cases:
        for shapes in row.shapes[:2] if EVERY else row.shapes[:2][-1:]:
            call = Call(row, case, "float32" if "float32" in dtypes else dtypes[0], shapes)
            with tf.Graph().as_default() as graph, tf.Session() as session:
                try:
                    outputs = call._build(graph)
                    session.run(
                        [tf.global_variables_initializer(), tf.local_variables_initializer()], call._feeds
                    )
                    session.run(outputs[0], call._feeds)
                    session.run(outputs, call._feeds)
                except Exception:
                    continue  # The case is there for its error.
                try:
                    model = evergraph.to_onnx(session, list(call._feeds), outputs, samples=call._feeds)
                    differences.append(float(model.metadata_props[0].value))
                except ValueError as error:
                    assert name not in SAMPLE and "cannot go into an ONNX model" in str(error), error
    assert differences or name not in SAMPLE


def test_the_sample_names_rows():
    assert {name for _, name in ROWS} >= SAMPLE


@pytest.mark.parametrize("seed", range(500 if EVERY else 8))
def test_random_graph(session, convert, seed):
    graph = RandomGraph(seed, with_effects=False)
    model = convert(list(graph.feeds[0]), [graph.result], samples=graph.feeds[0])

    model.agrees(*map(graph.feeds[1].get, graph.feeds[0]))
