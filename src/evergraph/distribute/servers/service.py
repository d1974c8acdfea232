"""The gRPC service of one task."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import grpc
import numpy as np
import torch
from google.protobuf.message import DecodeError

from evergraph import errors
from evergraph.distribute.addresses import address_of, host_and_port, listening_address
from evergraph.distribute.servers import wire
from evergraph.distribute.servers.container import Container
from evergraph.distribute.servers.scripts import Script
from evergraph.distribute.servers.settings import MAX_SCRIPT_BYTES, Settings
from evergraph.distribute.servers.tasks import task_name
from evergraph.distribute.servers.threads import DaemonThreads
from evergraph.formats.protos import server_pb2
from evergraph.formats.protos.server_pb2 import Reply, Request
from evergraph.runtime.blame import as_op_error
from evergraph.runtime.devices import list_local_devices

# Each session keeps one call open, and one more for each run in progress.
_MAX_CALLS = 2048
_CACHED_SCRIPTS = 256

# The servers of this process, by target. Their sessions use the container directly.
SERVICES: dict[str, Service] = {}


def _parsed(data: bytes) -> Request:
    request = Request.FromString(data)
    if len(request.script) > MAX_SCRIPT_BYTES:
        raise errors.ResourceExhaustedError.of(f"A script may have at most {MAX_SCRIPT_BYTES:,} bytes.")
    return request


def _failure(error: Exception, step: int = 0) -> Reply:
    if isinstance(error, DecodeError):
        error = errors.InvalidArgumentError.of(f"Malformed message: {error}")
    failure = as_op_error(error, None, "")
    return Reply(error_code=failure.error_code, error_message=failure.message, failed_step=step)


class Service(grpc.GenericRpcHandler):
    """Binds `address` when it is made, and answers once it is started."""

    def __init__(self, definition: Any, address: str) -> None:
        self.definition = definition
        self._settings = settings = Settings.from_environment()
        name = task_name(definition.job_name, definition.task_index)
        self.container = Container(name, settings.peer_timeout_secs)
        self._script = functools.lru_cache(_CACHED_SCRIPTS)(lambda data, epoch: Script(data, self.container))
        # Where this task, as the chief of a strategy, waits for its workers just now.
        self.meeting_port = 0
        methods = {
            "Join": grpc.stream_stream_rpc_method_handler(self._join, None, Reply.SerializeToString),
            "Run": self._unary(self._run),
            "Leave": self._unary(self._leave),
            "Reset": self._unary(self._reset),
            "ListDevices": self._unary(self._list_devices),
            "Claim": self._unary(self._claim),
        }
        self._methods = {f"/{wire.SERVICE}/{name}": handler for name, handler in methods.items()}
        options = [
            *settings.transport_options(),
            # By default two servers could share a port, and split the workers between them unnoticed.
            ("grpc.so_reuseport", 0),
            ("grpc.http2.max_ping_strikes", 0),
        ]
        self.transport = grpc.server(DaemonThreads(), [self], None, options, _MAX_CALLS)
        self.port = self._bind(address)

    def _bind(self, address: str) -> int:
        """Listen, and give the port at which the other tasks call."""
        own, (host, port) = self._settings.credentials, host_and_port(address)
        credentials = grpc.ssl_server_credentials(
            [(own.key, own.certificate)], own.authority, require_client_auth=True
        )
        local = address_of(*listening_address(host, port))
        try:
            bound = self.transport.add_secure_port(local, credentials)
        except RuntimeError:
            raise errors.UnknownError.of(
                f"Could not start gRPC server on {local}. The port is taken, the host is not this machine, "
                "or EVERGRAPH_TLS_KEY is not the key of EVERGRAPH_TLS_CERT. "
                "Behind NAT or a Kubernetes service, set EVERGRAPH_LISTEN=0.0.0.0."
            ) from None
        return port or bound

    def service(self, details: Any) -> Any:
        return self._methods.get(details.method)

    def _admit(self, context: Any) -> None:
        """TLS has checked the caller's certificate. The user's own certificates prove no token."""
        if self._settings.credentials.token_key:
            proof = dict(context.invocation_metadata()).get(wire.PROOF_KEY, "")
            certificate = context.auth_context()["x509_pem_cert"][0]
            if not self._settings.credentials.accepts(proof, "client", certificate):
                context.abort(grpc.StatusCode.UNAUTHENTICATED, "The token is missing or wrong.")

    def _unary(self, method: Callable[[Request, Any], Reply]) -> Any:
        # Taken as a stream, the request stays unread until its caller is admitted.
        def answer(requests: Iterator[bytes], context: Any) -> Reply:
            self._admit(context)
            data = next(requests, b"")
            try:
                return method(_parsed(data), context)
            except Exception as error:  # Whatever a peer sends, it gets an answer and the server goes on.
                return _failure(error)

        return grpc.stream_unary_rpc_method_handler(answer, response_serializer=Reply.SerializeToString)

    def _join(self, unread: Iterator[bytes], context: Any) -> Iterator[Reply]:
        self._admit(context)
        ended = threading.Event()
        if not context.add_callback(ended.set):
            return
        member = self.container.join(context.peer())
        try:
            yield Reply(member=member.key, server=self.definition, meeting_port=self.meeting_port)
            ended.wait()
        finally:
            self.container.leave(member.key, orderly=False)

    def _run(self, request: Request, context: Any) -> Reply:
        timeout = request.timeout_secs if request.HasField("timeout_secs") else None
        with self.container.serving(request.member, context.is_active, timeout) as member:
            script = self._script(request.script, self.container.epoch)
            member.is_awaited |= script.accumulates
            results: list[list[bytes]] = []
            torch.set_flush_denormal(True)
            try:
                with torch.inference_mode(), np.errstate(all="ignore"):
                    for pieces in script.run(
                        request.values, wire.Allowance(self._settings.max_message_bytes)
                    ):
                        results.append(pieces)
            except Exception as error:
                return _failure(error, len(results))
        return Reply(values=b"".join(piece for pieces in results for piece in pieces))

    def _leave(self, request: Request, context: Any) -> Reply:
        self.container.leave(request.member, orderly=True)
        return Reply()

    def _reset(self, request: Request, context: Any) -> Reply:
        self.container.reset(server_pb2.Script.FromString(request.script).containers)
        self._script.cache_clear()
        return Reply()

    def _list_devices(self, request: Request, context: Any) -> Reply:
        return Reply(
            devices=[each.name for each in list_local_devices(self.definition.default_session_config)]
        )

    def _claim(self, request: Request, context: Any) -> Reply:
        script = server_pb2.Script.FromString(request.script)
        claim = self.container.claim(script.containers[0], script.resources[0].name, request.values)
        return Reply(member=claim.key, values=claim.owner)
