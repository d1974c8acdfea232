"""How tasks know each other: by TLS, with a certificate at both ends of every connection.

Unless the user supplies certificates, the authority's key is derived from the shared secret, and each process
signs its own. So a handshake proves that both ends know the secret, and shows it to neither. Loopback is no
exception: another user's process could listen there first, and pass a weaker proof on to the real task.
"""

from __future__ import annotations

import datetime
import functools
import hmac
import os
import secrets
import ssl
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from evergraph import errors
from evergraph.distribute.secret import TOKEN_VARIABLE, users_secret

Role = Literal["client", "server"]

_TLS_VARIABLES = ("EVERGRAPH_TLS_CA", "EVERGRAPH_TLS_KEY", "EVERGRAPH_TLS_CERT")
_TASK_NAME = "task.evergraph.invalid"
_PEM, _PKCS8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8


@functools.lru_cache(8)
def _stretched(secret: str) -> bytes:
    """Slow on purpose: anyone who has seen a certificate can try guesses at a short token against it."""
    return Scrypt(b"evergraph cluster", 64, n=1 << 14, r=8, p=1).derive(os.fsencode(secret))


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])


def _certificate(key: ec.EllipticCurvePrivateKey, authority: ec.EllipticCurvePrivateKey) -> bytes:
    issuer = _name("evergraph cluster")
    builder = x509.CertificateBuilder(
        issuer_name=issuer,
        subject_name=issuer if key is authority else _name(_TASK_NAME),
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        # The machines' clocks play no part.
        not_valid_before=datetime.datetime(1970, 1, 1),
        not_valid_after=datetime.datetime(9999, 1, 1),
    )
    builder = builder.add_extension(x509.BasicConstraints(key is authority, None), critical=True)
    if key is not authority:
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(_TASK_NAME)]), False)
    return builder.sign(authority, hashes.SHA256()).public_bytes(_PEM)


@functools.lru_cache(8)
def _derived_files(secret: str) -> tuple[bytes, bytes, bytes]:
    # With 255 bits, the number is below the curve's order.
    authority = ec.derive_private_key(int.from_bytes(_stretched(secret)[:32]) >> 1, ec.SECP256R1())
    key = ec.generate_private_key(ec.SECP256R1())
    private = key.private_bytes(_PEM, _PKCS8, serialization.NoEncryption())
    return _certificate(authority, authority), private, _certificate(key, authority)


def _given_files() -> tuple[bytes, bytes, bytes] | None:
    missing = [name for name in _TLS_VARIABLES if not os.environ.get(name)]
    if len(missing) == len(_TLS_VARIABLES):
        return None
    if missing:
        raise ValueError(
            f"TLS needs all of {', '.join(_TLS_VARIABLES)}, but {' and '.join(missing)} is not set."
        )
    authority, key, certificate = map(_given_file, _TLS_VARIABLES)
    return authority, key, certificate


def _given_file(variable: str) -> bytes:
    try:
        data = Path(os.environ[variable]).read_bytes()
        if variable.endswith("KEY"):
            serialization.load_pem_private_key(data, None, unsafe_skip_rsa_key_validation=True)
        else:
            x509.load_pem_x509_certificates(data)
    except (OSError, ValueError, TypeError) as error:
        raise ValueError(f"{variable} is {os.environ[variable]!r}, no usable PEM file: {error}") from None
    return data


@dataclass(frozen=True)
class Credentials:
    # The authority's certificate, this task's key and its certificate, in PEM.
    authority: bytes = field(repr=False)
    key: bytes = field(repr=False)
    certificate: bytes = field(repr=False)
    # What to do about a task that has other credentials.
    advice: str
    # What a server's certificate names in place of its host.
    server_name: str | None = None
    # Set only for a token beside the user's certificates, which cannot prove it.
    token_key: bytes = field(default=b"", repr=False)

    @classmethod
    def from_environment(cls) -> Credentials:
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if files := _given_files():
            advice = (
                "All tasks need certificates from the authority in EVERGRAPH_TLS_CA, and the same "
                f"{TOKEN_VARIABLE} if any has one. A server's certificate must name its host."
            )
            return cls(*files, advice, token_key=_stretched(token)[32:] if token else b"")
        advice = f"This task has {TOKEN_VARIABLE} set. All tasks need the same value."
        secret, advice = (token, advice) if token else users_secret()
        return cls(*_derived_files(secret), advice, _TASK_NAME)

    def refusal(self, address: str, cause: str) -> errors.OpError:
        """Not an UnavailableError, which a monitored session would retry for ever."""
        return errors.UnauthenticatedError.of(
            f"The task at {address} and this one could not prove to each other that they belong together. "
            f"{self.advice}\nThe connection said: {cause}"
        )

    def proof(self, role: Role, certificate: bytes | None = None) -> str:
        """Shows that a certificate's owner, by default this task, has the token. It serves no one else."""
        if not self.token_key:
            return ""
        owner = x509.load_pem_x509_certificate(certificate or self.certificate).fingerprint(hashes.SHA256())
        return hmac.digest(self.token_key, role.encode() + owner, "sha256").hex()

    def accepts(self, proof: str, role: Role, certificate: bytes) -> bool:
        expected = self.proof(role, certificate)
        return not expected or hmac.compare_digest(proof.encode(), expected.encode())

    def ssl_context(self, role: Role) -> ssl.SSLContext:
        """For connections between workers. Any of them may call another, so host names would add nothing."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER if role == "server" else ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_REQUIRED
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # As in gRPC, the authority need be no root.
        context.minimum_version = ssl.TLSVersion.TLSv1_3
        authorities = x509.load_pem_x509_certificates(self.authority)
        context.load_verify_locations(
            cadata="".join(each.public_bytes(_PEM).decode() for each in authorities)
        )
        # `ssl` takes a key only from a file.
        password = secrets.token_hex().encode()
        key = serialization.load_pem_private_key(self.key, None)
        locked = key.private_bytes(_PEM, _PKCS8, serialization.BestAvailableEncryption(password))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "task.pem")
            path.write_bytes(locked + self.certificate)
            context.load_cert_chain(path, password=password)
        return context
