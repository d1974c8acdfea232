import socket

import grpc
import numpy as np
import pytest

from evergraph import tf
from evergraph.distribute.servers import peer, wire
from evergraph.distribute.servers.operations import describe
from evergraph.distribute.servers.settings import Settings
from evergraph.formats.protos.server_pb2 import Reply, Request, Script

F32, I32, I64 = tf.float32, tf.int32, tf.int64
TABLE = describe("VariableV2", "table", {"dtype": F32, "shape": (4, 1000)})
QUEUE = describe("FIFOQueueV2", "queue", {"component_types": [F32], "shapes": [(0,)], "shared_name": "q"})
PADDED = describe("PaddingFIFOQueueV2", "padded", {"component_types": [F32], "shapes": [(None, None)]})


def packed(*arrays):
    return b"".join(b"".join(wire.pack(a, tf.as_dtype(a.dtype), wire.Allowance(1 << 30))) for a in arrays)


@pytest.fixture
def send(make_cluster, monkeypatch):
    """Sends bytes or steps to a server with a limit of 1 MB, which must be unharmed afterwards."""
    monkeypatch.setenv("EVERGRAPH_MAX_MESSAGE_MB", "1")
    (worker,), (server,) = make_cluster()
    with tf.device("/job:ps"):
        table = tf.Variable(tf.ones([4, 1000]), name="table")
    channel = peer._channel(server.target.removeprefix("grpc://"), Settings.from_environment())
    with channel, tf.Session(worker.target) as session:
        session.run(table.initializer)
        joined = channel.unary_stream(f"/{wire.SERVICE}/Join", None, Reply.FromString)(b"")
        member = next(joined).member

        def call(steps, values=b""):
            if not isinstance(steps, bytes):
                script = Script(resources=[TABLE, QUEUE, PADDED], steps=steps).SerializeToString()
                steps = Request(member=member, script=script, values=values).SerializeToString()
            return channel.unary_unary(f"/{wire.SERVICE}/Run", None, Reply.FromString)(steps, timeout=10)

        yield call
        assert (session.run(table) == 1).all()


def step(op_type, *resources, **attrs):
    return describe(op_type, "", attrs, resources)


def with_attr(node, name, **value):
    node.attr[name].CopyFrom(tf.AttrValue(**value))
    return node


@pytest.mark.parametrize(
    "op_type", ["PyFunc", "WriteFile", "ReadFile", "SaveV2", "MatMul", "Fill", "Nothing"]
)
def test_only_operations_on_state_are_accepted(send, op_type):
    clear = step("Assign", "table", T=F32)
    reply = send([clear, tf.NodeDef(op=op_type)], packed(np.zeros([4, 1000], np.float32)))
    assert reply.error_code == tf.errors.PERMISSION_DENIED and op_type in reply.error_message


ADD = step("AssignAdd", "table", T=F32)
MALFORMED = {
    "no message": (b"\xff" * 20, b"", "Malformed message"),
    "no values": ([ADD], b"", "cut short"),
    "a false size": ([ADD], np.uint32([2, 1 << 30, 1 << 30]).tobytes(), "cut short"),
    "a false rank": ([ADD], np.uint32([1 << 30]).tobytes(), "rank"),
    "more values": ([ADD], packed(np.ones([4, 1000], np.float32)) + b"x", "after its last"),
    "another shape": ([ADD], packed(np.float32([1])), "same size"),
    "another dtype": ([step("Assign", "table", T=I32)], packed(np.zeros([4, 1000], np.int32)), "not int32"),
    "no such resource": ([step("AssignAdd", "other", T=F32)], b"", "script's resources"),
    "a queue as a variable": ([step("AssignAdd", "queue", T=F32)], b"", "cannot work on"),
    "a missing attribute": ([step("AssignAdd", "table")], b"", "needs the attribute T"),
    "an unknown attribute": ([with_attr(step("AssignAdd", "table", T=F32), "f", i=1)], b"", "only the attr"),
    "a tensor attribute": ([with_attr(step("AssignAdd", "table"), "T", tensor={})], b"", "must be of kind"),
    "objects": ([step("ReadVariableOp", "table", dtype=tf.variant)], b"", "does not take"),
    "a row out of range": (
        [step("ScatterUpdate", "table", T=F32, Tindices=I64)],
        packed(np.int64([0, 4]), np.zeros([2, 1000], np.float32)),
        "not in",
    ),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_malformed_messages_are_refused(send, name):
    steps, values, words = MALFORMED[name]
    reply = send(steps, values)
    assert reply.error_code == tf.errors.INVALID_ARGUMENT and words in reply.error_message


EXPANDING = {
    "rows": ([step("ResourceGather", "table", dtype=F32, Tindices=I32)], packed(np.zeros(1000, np.int32))),
    "copies": (
        [step("ResourceGatherNd", "table", dtype=F32, Tindices=I32)],
        packed(np.zeros([99, 0], np.int32)),
    ),
    "reads": ([step("ReadVariableOp", "table", dtype=F32)] * 100, b""),
    "empty elements": (
        [step("QueueEnqueueManyV2", "queue", Tcomponents=[F32])],
        packed(np.zeros([10**5, 0], np.float32)),
    ),
    "padding": (
        [step("QueueEnqueueV2", "padded", Tcomponents=[F32])] * 2
        + [step("QueueDequeueManyV2", "padded", component_types=[F32])],
        packed(np.ones([1, 9000], np.float32), np.ones([9000, 1], np.float32), np.array(2, np.int32)),
    ),
}


@pytest.mark.parametrize("name", EXPANDING)
def test_a_small_message_cannot_ask_for_much_memory(send, name):
    assert send(*EXPANDING[name]).error_code == tf.errors.RESOURCE_EXHAUSTED


def test_an_oversized_message_is_refused(send):
    with pytest.raises(grpc.RpcError) as caught:
        send([ADD], bytes(2 << 20))
    assert caught.value.code() is grpc.StatusCode.RESOURCE_EXHAUSTED


def test_a_server_has_its_one_address_to_itself():
    server = tf.train.Server({"ps": ["127.0.0.1:0"]})
    address = server.target.removeprefix("grpc://")
    with pytest.raises(tf.errors.UnknownError, match="Could not start gRPC server"):
        tf.train.Server({"ps": [address]})
    # This would fail if the server had taken the port on every interface.
    socket.create_server(("127.0.0.2", int(address.rpartition(":")[2]))).close()
    server.stop()


@pytest.mark.parametrize(
    ("name", "value"), [("MAX_MESSAGE_MB", "lots"), ("STARTUP_SECS", "0"), ("TLS_CA", "x")]
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv("EVERGRAPH_" + name, value)
    with pytest.raises(ValueError, match=name):
        tf.train.Server.create_local_server()
