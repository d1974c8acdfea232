import shutil
import subprocess

import pytest


@pytest.fixture
def use_certificates(monkeypatch, tmp_path):
    """Sets the TLS variables. "ours" and "colleague" are from the authority "ours"; "theirs" is not."""
    if not shutil.which("openssl"):
        pytest.skip("openssl makes the certificates")
    for name, issuer in {"ours": "", "theirs": "", "colleague": "-CA ours.pem -CAkey ours.key"}.items():
        command = (
            f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 {issuer}"
        )
        command += (
            f" -subj /CN={name} -addext subjectAltName=DNS:localhost -keyout {name}.key -out {name}.pem"
        )
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)

    def use(own, authority="ours"):
        for variable, file in {"CA": f"{authority}.pem", "CERT": f"{own}.pem", "KEY": f"{own}.key"}.items():
            monkeypatch.setenv(f"EVERGRAPH_TLS_{variable}", str(tmp_path / file) if own else "")

    return use
