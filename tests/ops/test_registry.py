import subprocess
import sys


def test_a_stored_graph_finds_its_ops_before_their_namespace_is_used():
    types = "{'ScalarSummary', 'MapDataset', 'FIFOQueueV2', 'SaveV2', 'LSTMBlockCell', 'DecodeJpeg'}"
    source = f"from evergraph import ops, tf; assert {types} <= ops.core.DEFINITIONS.keys()"
    subprocess.run([sys.executable, "-c", source], check=True)
