import json
import sys

import pytest
import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from tests.processes import PROCESSES

# With None, the file opens, since nothing needs what it declares.
ENDINGS = {
    "repeated value": None,
    "one constant": "the limit is 17179869184",
    "padding": "limit of 1,073,741,824 bytes",
    "fill": None,
    "fill as a shape": None,
    "long constant as a shape": None,
    "long placeholder as a shape": None,
    "long permutation": "the limit is 254",
    "doubled shape": None,
    "deep shape": "nested too deeply",
    "doubled string": None,
    "squared size": "dimension above the limit",
    "doubled rank": "the limit is 254",
    "outputs of one": "more than 1048576 outputs",
    "outputs of all": "outputs, the limit",
    "calls": "expand to more than",
    "called constant": None,
    "loops": None,
    "run loops": "nested too deeply",
    "scopes": "limit of 200",
    "text": "holds no TensorFlow graph",
    "units": "exceed the stored weights",
    "state": "exceed the stored weights",
    "unrolled": "more than 1048576 outputs",
    # From Python 3.14 on, the JSON parser itself takes this depth.
    "nested": "nested.h5" if sys.version_info < (3, 14) else "nested too deeply",
    "run": "the limit is 17,179,869,184",
    "export": "The limit is 1,073,741,824",
    "variables": "limit of 200",
}


@pytest.mark.skipif(sys.platform != "linux", reason="It caps the memory as Linux does.")
def test_small_files_that_declare_much_open_or_are_refused_within_a_gigabyte(tmp_path):
    from tests.inspection.models.small_files import try_all

    process = PROCESSES.Process(target=try_all, args=(tmp_path, tmp_path / "report"))
    process.start()
    process.join()

    assert process.exitcode == 0
    found = json.loads((tmp_path / "report").read_text())
    assert found.keys() == ENDINGS.keys()
    for name, (status, output) in found.items():
        assert (status == 0) if ENDINGS[name] is None else (status and ENDINGS[name] in output), (
            name,
            output,
        )


def test_a_large_repeated_value_runs_and_is_stored_again(session):
    tensor = tf.make_tensor_proto(0.5, shape=[3000, 2])
    stored = {"name": "w", "op": "Const", "attr": {"dtype": {"type": 1}, "value": {"tensor": tensor}}}
    (w,) = tf.import_graph_def(tf.GraphDef(node=[stored]), return_elements=["w:0"])
    variable = tf.Variable(w)
    session.run(variable.initializer)

    session.run(w)[0] = 9
    session.run(tf.scatter_add(variable, [0], [[1.0, 1.0]]))

    assert (session.run(w).sum(), session.run(variable).sum()) == (3000, 3002)
    assert tf.make_ndarray(w.op.node_def.attr["value"].tensor).sum() == 3000


def test_load_v2_refuses_a_constant_that_the_file_does_not_hold(session, tmp_path):
    tf.constant(0.5, name="w")
    stored = tf.train.export_meta_graph(meta_info_def={"tags": ["serve"]})
    stored.graph_def.node[0].attr["value"].tensor.tensor_shape.dim.add(size=2**29)
    stored.object_graph_def.nodes.add(user_object={}, children=[{"node_id": 1, "local_name": "w"}])
    stored.object_graph_def.nodes.add(constant={"operation": "w"})
    tf.train.write_graph(SavedModel(meta_graphs=[stored]), tmp_path, "saved_model.pb", as_text=False)
    tf.train.Checkpoint().write(str(tmp_path / "variables/variables"), session)

    with pytest.raises(ValueError, match="limit of 1,073,741,824 bytes"):
        tf.saved_model.load_v2(tmp_path)
