"""Who can reach a server's state, and what the network sees."""

import contextlib
import json
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest

from evergraph import tf
from evergraph.distribute import addresses, secret
from evergraph.distribute.credentials import Credentials
from evergraph.distribute.servers import wire
from tests.distribute.outsiders import Relay, environment_with_home
from tests.ports import free_port

VISITOR = """
import json, sys
from evergraph import tf

with tf.device("/job:ps"):
    target, v = sys.argv[1], tf.Variable(0, name="v")
ways = {
    "read": lambda: int(tf.Session(target).run(v)),
    "change": lambda: int(tf.Session(target).run(v.assign(9))),
    "monitored": lambda: int(tf.train.MonitoredTrainingSession(target, is_chief=False).run(v)),
    "supervised": lambda: int(tf.train.Supervisor(is_chief=False).prepare_or_wait_for_session(target).run(v)),
    "reset": lambda: tf.Session.reset(target),
}
for _ in sys.stdin:
    seen = {}
    for name, way in ways.items():
        tf.get_default_graph()._unsafe_unfinalize()
        try:
            seen[name] = way()
        except tf.errors.UnauthenticatedError as error:
            seen[name] = error.message
    print(json.dumps(seen), flush=True)
"""


@pytest.fixture
def serve():
    with contextlib.ExitStack() as stack:

        def start(host="localhost"):
            """The port of a new server."""
            server = tf.train.Server({"ps": [f"{host}:0"]})
            stack.callback(server.stop)
            return int(server.target.rpartition(":")[2])

        yield start


def serves(target):
    with tf.Graph().as_default(), tf.Session(target) as session, tf.device("/job:ps"):
        return session.run(tf.Variable(0).assign(5)) == 5


def test_another_home_folder_is_refused_until_it_has_the_file_that_the_error_names(serve, tmp_path):
    target, v = f"grpc://localhost:{serve()}", tf.Variable(7, name="v")
    session = tf.Session(target)
    session.run(v.initializer)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = environment_with_home(tmp_path)

    with subprocess.Popen([sys.executable, "-c", VISITOR, target], env=environment, **pipes) as visitor:

        def visit():
            print(file=visitor.stdin, flush=True)
            return json.loads(visitor.stdout.readline())

        refusals = visit()
        (named,) = {message.split(" on this machine")[0].split(") to ")[1] for message in refusals.values()}
        assert Path(named).is_relative_to(tmp_path) and len(refusals) == 5
        assert session.run(v) == 7

        shutil.copy(secret.secret_path(), named)
        assert visit() == {"read": 7, "change": 9, "monitored": 9, "supervised": 9, "reset": None}
    assert not tf.Session(target).run(tf.is_variable_initialized(v))


def test_a_caller_without_a_certificate_is_refused(serve):
    address, own = f"127.0.0.1:{serve('127.0.0.1')}", Credentials.from_environment()
    options = [("grpc.enable_http_proxy", 0), ("grpc.ssl_target_name_override", own.server_name)]
    anonymous = grpc.ssl_channel_credentials(own.authority)

    for channel in (
        grpc.insecure_channel(address, options[:1]),
        grpc.secure_channel(address, anonymous, options),
    ):
        with channel, pytest.raises(grpc.RpcError) as caught:
            channel.unary_unary(f"/{wire.SERVICE}/Reset")(b"", timeout=30)
        assert caught.value.code() is grpc.StatusCode.UNAVAILABLE


@pytest.mark.parametrize("encrypts", [False, True])
def test_a_stranger_on_a_task_s_port_gets_no_call(monkeypatch, encrypts):
    calls = []

    class Recorder(grpc.GenericRpcHandler):
        def service(self, details):
            calls.append(details)

    stranger = grpc.server(ThreadPoolExecutor(1), [Recorder()])
    with monkeypatch.context() as theirs:
        theirs.setenv("EVERGRAPH_CLUSTER_TOKEN", "a guess")
        own = Credentials.from_environment()
    if encrypts:
        port = stranger.add_secure_port(
            "127.0.0.1:0", grpc.ssl_server_credentials([(own.key, own.certificate)])
        )
    else:
        port = stranger.add_insecure_port("127.0.0.1:0")
    stranger.start()
    worker = tf.train.Server({"worker": ["127.0.0.1:0"], "ps": [f"127.0.0.1:{port}"]}, "worker", 0)

    with pytest.raises(tf.errors.UnauthenticatedError, match=f"127.0.0.1:{port}"):
        serves(worker.target)
    assert not calls
    worker.stop()
    stranger.stop(None)


@pytest.mark.parametrize("token", ["", "a token that must not travel"])
def test_the_network_sees_no_name_value_or_secret(serve, monkeypatch, token):
    monkeypatch.setenv("EVERGRAPH_CLUSTER_TOKEN", token)
    value = b"confidential" * 1000
    v = tf.Variable(value, name="telltale")

    with contextlib.closing(Relay(serve("127.0.0.1"))) as relay:
        with tf.Session(f"grpc://127.0.0.1:{relay.port}") as session:
            session.run(v.initializer)
            assert session.run(v) == value
        assert len(relay.seen) > 2 * len(value)
        for words in "confidential", "telltale", token or secret.users_secret().text:
            assert words.encode() not in relay.seen


@pytest.mark.parametrize("shown", ["", "wrong"])
def test_a_wrong_token_is_refused(make_cluster, monkeypatch, shown):
    monkeypatch.setenv("EVERGRAPH_CLUSTER_TOKEN", "sésame")
    (worker,), _ = make_cluster()
    monkeypatch.setenv("EVERGRAPH_CLUSTER_TOKEN", shown)
    with pytest.raises(tf.errors.UnauthenticatedError, match="EVERGRAPH_CLUSTER_TOKEN"):
        serves(worker.target)
    with pytest.raises(tf.errors.UnauthenticatedError):
        tf.Session.reset(worker.target)
    monkeypatch.setenv("EVERGRAPH_CLUSTER_TOKEN", "sésame")
    assert serves(worker.target)


def test_the_file_s_text_serves_as_a_token(make_cluster, monkeypatch):
    (worker,), _ = make_cluster()
    monkeypatch.setenv("EVERGRAPH_CLUSTER_TOKEN", secret.secret_path().read_text())

    assert serves(worker.target)


def test_tls_admits_only_peers_with_the_authority_s_certificate(make_cluster, monkeypatch, use_certificates):
    use_certificates("ours")
    (worker,), (server,) = make_cluster()
    for own, authority in (None, None), ("ours", "theirs"):
        use_certificates(own, authority)
        with pytest.raises(tf.errors.UnauthenticatedError, match="EVERGRAPH_TLS"):
            serves(worker.target)
    use_certificates("theirs")
    monkeypatch.setenv("EVERGRAPH_STARTUP_SECS", "0.2")
    with pytest.raises(tf.errors.UnavailableError):  # The server hangs up, and gives no reason.
        serves(worker.target)
    monkeypatch.delenv("EVERGRAPH_STARTUP_SECS")
    use_certificates("colleague")
    with pytest.raises(tf.errors.UnauthenticatedError, match="must name its host"):
        serves(server.target.replace("localhost", "127.0.0.1"))
    assert serves(worker.target)


def test_beside_certificates_a_token_s_proof_serves_only_its_owner(
    make_cluster, monkeypatch, use_certificates
):
    use_certificates("ours")
    monkeypatch.setenv("EVERGRAPH_CLUSTER_TOKEN", "sésame")
    (worker,), _ = make_cluster()
    assert serves(worker.target)
    overheard = Credentials.from_environment().proof("client")

    use_certificates("colleague")
    assert serves(worker.target)
    monkeypatch.delenv("EVERGRAPH_CLUSTER_TOKEN")
    with pytest.raises(tf.errors.UnauthenticatedError, match="token is missing"):
        serves(worker.target)
    proof = Credentials.proof
    monkeypatch.setattr(Credentials, "proof", lambda own, *rest: proof(own, *rest) or overheard)
    with pytest.raises(tf.errors.UnauthenticatedError, match="token is missing"):
        serves(worker.target)


def test_a_file_that_is_no_certificate_is_named(monkeypatch, use_certificates):
    use_certificates("ours")
    monkeypatch.setenv("EVERGRAPH_TLS_CERT", __file__)

    with pytest.raises(ValueError, match=r"EVERGRAPH_TLS_CERT.*no usable PEM"):
        tf.train.Server.create_local_server()


@pytest.mark.parametrize(
    ("bound", "called"), [("0.0.0.0", "127.0.0.2"), ("[::]", "127.0.0.1"), ("127.0.0.1", "localhost")]
)
def test_the_secret_holds_under_any_of_a_server_s_names(serve, monkeypatch, bound, called):
    target = f"grpc://{called}:{serve(bound)}"
    assert serves(target)

    monkeypatch.setenv("EVERGRAPH_CLUSTER_TOKEN", "wrong")
    with pytest.raises(tf.errors.UnauthenticatedError):
        serves(target)


def test_a_refusal_is_found_when_grpc_reports_another_address_of_the_host(serve, monkeypatch):
    port = serve("127.0.0.1")
    both = [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (host, port)) for host in ("127.0.0.2", "127.0.0.1")]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: both)
    monkeypatch.setenv("EVERGRAPH_CLUSTER_TOKEN", "wrong")

    with pytest.raises(tf.errors.UnauthenticatedError):
        serves(f"grpc://127.0.0.2:{port}")


@pytest.mark.parametrize(
    ("host", "resolved", "listening"),
    [
        ("node1", "127.0.1.1", "0.0.0.0"),
        ("node1", "192.0.2.1", "node1"),
        ("localhost", "127.0.0.1", "localhost"),
        ("127.0.1.1", "127.0.1.1", "127.0.1.1"),
    ],
)
def test_a_machine_s_name_is_not_taken_for_loopback(monkeypatch, host, resolved, listening):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: [(socket.AF_INET, 0, 0, "", (resolved, 0))])

    assert addresses.listening_host(host) == listening


def test_a_server_listens_elsewhere_than_its_cluster_says(monkeypatch):
    port = free_port()
    monkeypatch.setenv("EVERGRAPH_LISTEN", f"127.0.0.1:{port}")
    # The cluster's port is taken, as by a proxy that would pass calls on.
    with socket.create_server(("127.0.0.1", 0)) as outer:
        named = f"127.0.0.1:{outer.getsockname()[1]}"
        server = tf.train.Server({"ps": [named]})
    try:
        assert server.target == f"grpc://{named}"
        with tf.Session(f"grpc://127.0.0.1:{port}") as session:
            assert session.list_devices()[0].name.startswith("/job:ps")
    finally:
        server.stop()


@pytest.mark.parametrize(
    ("asked", "port", "listening"),
    [("0.0.0.0", 7, ("0.0.0.0", 7)), ("[::]:8", 7, ("::", 8)), ("0.0.0.0:8", 0, ("127.0.0.1", 0))],
)
def test_the_listening_address_leaves_local_servers_alone(monkeypatch, asked, port, listening):
    monkeypatch.setenv("EVERGRAPH_LISTEN", asked)

    assert addresses.listening_address("127.0.0.1", port) == listening


@pytest.mark.parametrize("asked", [":8", "host:0", "host:70000", "::", "grpc://host:8"])
def test_a_bad_listening_address_is_refused(monkeypatch, asked):
    monkeypatch.setenv("EVERGRAPH_LISTEN", asked)

    with pytest.raises(ValueError, match="EVERGRAPH_LISTEN"):
        addresses.listening_address("127.0.0.1", 7)
