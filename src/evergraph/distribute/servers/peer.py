"""A session's connection to one task."""

from __future__ import annotations

import contextlib
import socket
import ssl
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import grpc

from evergraph import errors
from evergraph.distribute.addresses import host_and_port
from evergraph.distribute.servers import wire
from evergraph.distribute.servers.claims import Claim
from evergraph.distribute.servers.settings import Settings
from evergraph.formats.protos.server_pb2 import Reply, Request, Script
from evergraph.ops.core.context import Store
from evergraph.platform import logging

_RETRY_SECS = 0.05
_LEAVE_SECS = 2
_PROBE_SECS = 1
_CODING = Request.SerializeToString, Reply.FromString
_REMINDER_SECS = 10
# gRPC reports a refused certificate as an unavailable server. Only these words tell the two apart.
_REFUSALS = ("SSL_ERROR_SSL", "UNAUTHENTICATED", "is not in peer certificate")
# The server ends a run that is out of time itself, so that no dequeued element is left in transit.
_DEADLINE_SLACK_SECS = 1


def _channel(address: str, settings: Settings) -> Any:
    options = [
        *settings.transport_options(),
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 500),
        # Its own connection, so that a new session does not inherit a dead one's wait between attempts.
        ("grpc.use_local_subchannel_pool", 1),
        ("grpc.enable_http_proxy", 0),
        # An update must never be applied twice.
        ("grpc.enable_retries", 0),
    ]
    own = settings.credentials
    if own.server_name:
        options.append(("grpc.ssl_target_name_override", own.server_name))
    credentials = grpc.ssl_channel_credentials(own.authority, own.key, own.certificate)
    return grpc.secure_channel(address, credentials, options)


def _hidden_refusal(address: str, settings: Settings) -> errors.OpError | None:
    """Of a host's addresses gRPC reports on the last, which need not be the one where the task listens."""
    try:
        if len(socket.getaddrinfo(*host_and_port(address), type=socket.SOCK_STREAM)) > 1:
            with socket.create_connection(host_and_port(address), _PROBE_SECS) as connection:
                settings.credentials.ssl_context("client").wrap_socket(connection).close()
    except ssl.SSLCertVerificationError as error:
        return settings.credentials.refusal(address, str(error))
    except (OSError, ValueError):
        pass
    return None


def _hang_up(channel: Any, leave: Callable[..., Any], member: int, stream: Any, metadata: Any) -> None:
    with contextlib.suppress(grpc.RpcError):
        leave(Request(member=member), _LEAVE_SECS, metadata)
    stream.cancel()
    channel.close()


def raise_failure(reply: Reply, op: Any = None) -> None:
    if reply.error_code:
        raise errors.exception_type_from_error_code(reply.error_code)(None, op, reply.error_message)


class Reminder:
    """Keeps a long wait for another task from being silent."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def still_waiting_for(self, awaited: str) -> None:
        if time.monotonic() - self._last > _REMINDER_SECS:
            self._last = time.monotonic()
            logging.warning("Still waiting for %s", awaited)


class Peer:
    """Joins the task at its first use, waiting for it to start. After that, losing it fails at once."""

    def __init__(self, address: str, settings: Settings, store: Store) -> None:
        self.address = address
        self.settings = settings
        self._store = store
        proof = settings.credentials.proof("client")
        self._metadata = ((wire.PROOF_KEY, proof),) if proof else ()
        self._welcome: Reply | None = None
        self._joining = threading.Lock()
        self._open()

    def _open(self) -> None:
        """The channel connects at its first call."""
        self._channel = _channel(self.address, self.settings)
        self._join = self._channel.unary_stream(f"/{wire.SERVICE}/Join", *_CODING)
        self._run, self._leave = (
            self._channel.unary_unary(f"/{wire.SERVICE}/{name}", *_CODING) for name in ("Run", "Leave")
        )
        self._goodbye: Callable[[], Any] = self._channel.close

    def release(self) -> None:
        self._goodbye()

    def _error(self, failure: Any) -> errors.OpError:
        if self._store.closed:
            return errors.CancelledError.of("The session was closed while the run was waiting")
        code = failure.code().value[0]
        if code == errors.UNAUTHENTICATED or any(words in failure.details() for words in _REFUSALS):
            return self.settings.credentials.refusal(self.address, failure.details())
        # A server that shuts down cancels its calls.
        code = errors.UNAVAILABLE if code == errors.CANCELLED else code
        advice = " See EVERGRAPH_MAX_MESSAGE_MB." if code == errors.RESOURCE_EXHAUSTED else ""
        message = f"The call to the task at {self.address} failed: {failure.details()}{advice}"
        return errors.exception_type_from_error_code(code).of(message)

    def welcome(self) -> Reply:
        """The task's description, and this session's key there."""
        if self._welcome is not None:
            return self._welcome
        give_up, reminder = time.monotonic() + self.settings.startup_secs, Reminder()
        while True:
            try:
                return self.try_to_join()
            except errors.UnavailableError as error:
                if time.monotonic() > give_up:
                    raise
                if interruption := self._store.interruption():
                    raise interruption from None
                reminder.still_waiting_for(f"a task to start. {error.message}")
                time.sleep(_RETRY_SECS)

    def try_to_join(self) -> Reply:
        with self._joining:
            if self._welcome is None:
                stream = self._guarded(self._join, Request(), None, self._metadata)
                # The stream can have no deadline, as it lasts for the session. Its first reply needs one.
                overdue = threading.Timer(self.settings.peer_timeout_secs, stream.cancel)
                overdue.start()
                try:
                    self._welcome = welcome = self._guarded(next, stream)
                except (errors.UnauthenticatedError, errors.UnavailableError) as error:
                    is_refusal = isinstance(error, errors.UnauthenticatedError)
                    if not (refusal := error if is_refusal else _hidden_refusal(self.address, self.settings)):
                        raise
                    # The channel would go on trying, and gRPC logs each failure.
                    self._channel.close()
                    self._open()
                    raise refusal from None
                finally:
                    overdue.cancel()
                self._goodbye = weakref.finalize(
                    self, _hang_up, self._channel, self._leave, welcome.member, stream, self._metadata
                )
            return self._welcome

    def _guarded(self, call: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return call(*arguments)
        except grpc.RpcError as failure:
            raise self._error(failure) from None
        except (ValueError, grpc.FutureCancelledError):
            if not self._store.closed:
                raise
            raise self._error(None) from None

    def start(self, script: bytes, values: bytes, in_background: bool) -> Callable[[], Reply]:
        """Run a script. The result waits for its reply."""
        request, timeout = Request(member=self.welcome().member, script=script, values=values), None
        if self._store.closed:
            # The session closed while this was joining, too early to hang up. Nothing would end the call.
            self.release()
            raise self._error(None)
        if self._store.run.deadline is not None:
            request.timeout_secs = self._store.run.deadline - time.monotonic()
            timeout = max(request.timeout_secs, 0) + _DEADLINE_SLACK_SECS
        if in_background:
            future = self._guarded(self._run.future, request, timeout, self._metadata)
            return lambda: self._answered(self._guarded(future.result))
        return lambda: self._answered(self._guarded(self._run, request, timeout, self._metadata))

    def _answered(self, reply: Reply) -> Reply:
        if reply.error_code and self._store.closed:
            raise self._error(None)
        return reply

    def _ask(self, method: str, script: Script, values: bytes = b"") -> Reply:
        self.welcome()
        call = self._channel.unary_unary(f"/{wire.SERVICE}/{method}", *_CODING)
        request = Request(script=script.SerializeToString(), values=values)
        reply = self._guarded(call, request, self.settings.peer_timeout_secs, self._metadata)
        raise_failure(reply)
        return reply

    def reset(self, containers: Sequence[str]) -> None:
        self._ask("Reset", Script(containers=containers))

    def device_names(self) -> Sequence[str]:
        return self._ask("ListDevices", Script()).devices

    def claim(self, container: str, name: str, owner: bytes) -> Claim:
        reply = self._ask("Claim", Script(containers=[container], resources=[{"name": name}]), owner)
        return Claim(reply.values, reply.member)
