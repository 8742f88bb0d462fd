"""Two processes on one pair of ports, with TLS of their own."""

import json
import os
import signal
from contextlib import suppress

import grpc
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families
from running import Server, command_in_process, predicting
from workers import until


def test_they_share_ports_and_metrics_replace_the_dead_and_stop_together(tmp_path, tls):
    def total(name, **labels):
        families = text_string_to_metric_families(get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )

    def get(path):
        # Each on a new connection, which either process may take.
        return server.http.get(path, headers=server.authorization | {"connection": "close"})

    def children():
        found = set()
        for child in psutil.Process(server.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                found |= {child.pid} if "spawn_main" in "".join(child.cmdline()) else set()
        return found

    settings = {
        "WUGD_TLS_CERTIFICATE": str(tls / "certificate.pem"),
        "WUGD_TLS_KEY": str(tls / "key.pem"),
    }
    with (
        (tmp_path / "log").open("w") as log,
        Server(tmp_path, "--processes", 2, log=log, **settings) as server,
    ):
        # A request's ID starts with its process's.
        assert len({get("/v1/jobs").headers["x-request-id"][:12] for _ in range(30)}) == 2
        until(lambda: total("wugd_request_seconds_count", operation="list_jobs") == 30)
        assert total("wugd_processes") == 2
        assert total("process_resident_memory_bytes") > 50e6

        first = children()
        os.kill(min(first), signal.SIGKILL)
        until(lambda: len(children() - first) == 1)
        assert {get("/healthz").status_code for _ in range(10)} == {200}
        until(lambda: total("wugd_processes") == 2)
        assert total("wugd_request_seconds_count", operation="list_jobs") == 30

        assert predicting(server, "hungarian") == (200, grpc.StatusCode.OK)
        with grpc.insecure_channel(server.grpc_address) as plain, pytest.raises(grpc.RpcError):
            plain.unary_unary("/grpc.health.v1.Health/Check")(b"")
        port = server.url.rpartition(":")[2]
        assert "try --port" in command_in_process("serve", "--processes=2", "--port", port).stderr
        last = children()
    assert server.process.returncode == 0
    assert not any(map(psutil.pid_exists, last))
    # gRPC's core reports the failed handshake itself, as plain text.
    text = (tmp_path / "log").read_text()
    lines = [json.loads(line) for line in text.splitlines() if line.startswith("{")]
    assert [line["message"] for line in lines if "message" in line] == [
        "a server process ended with status -9",
        "draining",
        "draining",
    ]


def test_a_key_that_is_not_the_certificates_is_named(tls, monkeypatch):
    for name in ("WUGD_TLS_CERTIFICATE", "WUGD_TLS_KEY"):
        monkeypatch.setenv(name, str(tls / "certificate.pem"))
    done = command_in_process("serve")
    assert (done.returncode, "WUGD_TLS_KEY" in done.stderr) == (2, True)
