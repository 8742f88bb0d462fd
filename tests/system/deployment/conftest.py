import subprocess

import pytest


@pytest.fixture(scope="session")
def tls(tmp_path_factory):
    """A folder with a certificate.pem for 127.0.0.1, and its key.pem."""
    folder = tmp_path_factory.mktemp("tls")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=wugd"
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    subprocess.run(["openssl", *request.split()], cwd=folder, check=True, capture_output=True)
    return folder
