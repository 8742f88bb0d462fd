"""The real command and the real server, as processes."""

import io
import os
import re
import shutil
import ssl
import stat
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import grpc
import httpx
import pytest
from wugd import cli
from wugd.v1.grammar_pb2 import PredictRequest

WUGD = [sys.executable, "-m", "wugd"]
# As the Makefile finds it.
UV = shutil.which("uv") or Path(__file__).parents[1] / ".uv/bin/uv"
needs_sigterm = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")


def is_private(path):
    """Windows has no modes: a file there takes its folder's permissions."""
    return sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600


def command(*arguments, **environment):
    return subprocess.run(
        [*WUGD, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | environment,
        timeout=300,
    )


def command_in_process(*arguments):
    """The same without a new interpreter, which would take most of the suite's time."""
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    with (
        patch.object(sys, "argv", ["wugd", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        cli.run()
    printed = out.buffer.getvalue().decode()
    return subprocess.CompletedProcess(arguments, stop.value.code or 0, printed, err.getvalue())


def clients(url, grpc_address, certificate=None):
    """One for REST and one for gRPC. With a certificate, they use TLS and trust it alone."""
    verify = ssl.create_default_context(cafile=certificate) if certificate else True
    http = httpx.Client(base_url=url, timeout=120, trust_env=False, verify=verify)
    options = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
    if not certificate:
        return http, grpc.insecure_channel(grpc_address, options)
    credentials = grpc.ssl_channel_credentials(Path(certificate).read_bytes())
    return http, grpc.secure_channel(grpc_address, credentials, options)


class Server:
    """`wugd serve` on free loopback ports, with clients that carry no key by themselves."""

    def __init__(self, home, *arguments, log=None, **environment):
        self.home, self.arguments, self.log = home, arguments, log
        self.environment = os.environ | {"WUGD_HOME": str(home)} | environment

    def __enter__(self):
        arguments = [*WUGD, "serve", "--port", "0", "--grpc-port", "0", *map(str, self.arguments)]
        self.process = subprocess.Popen(
            arguments,
            stdout=subprocess.PIPE,
            stderr=self.log,
            encoding="utf-8",
            env=self.environment,
        )
        self.greeting = ""
        while "curl" not in self.greeting:
            line = self.process.stdout.readline()
            assert line, "the server did not start"
            self.greeting += line
        self.url, self.grpc_address = re.findall(r"^(?:REST|gRPC) +(\S+)", self.greeting, re.M)
        self.key = (self.home / "key").read_text().strip()
        self.authorization = {"authorization": f"Bearer {self.key}"}
        certificate = self.environment.get("WUGD_TLS_CERTIFICATE")
        self.http, self.channel = clients(self.url, self.grpc_address, certificate)
        return self

    def __exit__(self, *_):
        self.http.close()
        self.channel.close()
        self.process.terminate()
        self.process.communicate(timeout=30)


def status_of(server, rpc, wire=b"", **metadata):
    try:
        server.channel.unary_unary(f"/wugd.v1.{rpc}")(wire, metadata=list(metadata.items()))
    except grpc.RpcError as error:
        return error.code()
    return grpc.StatusCode.OK


def predicting(server, model, inputs=("dog",), **headers):
    """The statuses of one prediction over REST and over gRPC."""
    rest = server.http.post(f"/v1/models/{model}/predict", json={"inputs": inputs}, headers=headers)
    wire = PredictRequest(model=model, inputs=inputs).SerializeToString()
    return rest.status_code, status_of(server, "GrammarService/Predict", wire, **headers)
