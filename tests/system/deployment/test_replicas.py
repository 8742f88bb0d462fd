"""The compose file's topology as real processes: deploy/nginx.conf, two replicas, PostgreSQL."""

import json
import os
import shutil
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import grpc
import pytest
import yaml
from designs import HEAD, items, rows
from playwright.sync_api import expect
from postgres import free_ports
from running import Server, clients, command_in_process, predicting
from samples import PLURALS
from workers import until

DEPLOY = Path(__file__).parents[3] / "deploy"
BOTH_OK = (200, grpc.StatusCode.OK)


@contextmanager
def nginx(folder, replacements):
    text = (DEPLOY / "nginx.conf").read_text()
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    own_folders = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    replacements["/tmp/wugd-readiness"] = f"{folder}/readiness"
    replacements |= {"http {": "http {" + own_folders, "/dev/stdout": f"{folder}/access.log"}
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, new)
    (folder / "nginx.conf").write_text(text)
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    settings = f"daemon off; pid {folder}/pid;" + (" user root;" if os.getuid() == 0 else "")
    command = [program, "-c", folder / "nginx.conf", "-g", settings]
    subprocess.run([*command, "-t"], check=True)
    with (folder / "error.log").open("w") as log, subprocess.Popen(command, stderr=log) as process:
        try:
            until((folder / "pid").read_text)
            yield
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def site(postgres, tls, tmp_path_factory):
    folder, ports = tmp_path_factory.mktemp("site"), free_ports()
    environment = {
        "WUGD_DATABASE_URL": postgres.new_database(),
        "WUGD_DRAIN_SECONDS": yaml.safe_load((DEPLOY / "compose.yaml").read_text())[
            "x-environment"
        ]["WUGD_DRAIN_SECONDS"],
        "WUGD_TRUSTED_PROXIES": "127.0.0.1",
        "WUGD_RATE_LIMIT": "off",
    }
    front = f"127.0.0.1:{next(ports)}"
    replacements = {"listen 443": f"listen {front}", "/etc/wugd/tls": str(tls)}
    with ExitStack() as stack, ThreadPoolExecutor() as threads:
        log, replicas = stack.enter_context((folder / "replicas.log").open("a")), []
        for name in ("replica1", "replica2"):
            rest, rpc = next(ports), next(ports)
            replacements[f"{name}:8000"] = f"127.0.0.1:{rest}"
            replacements[f"{name}:50051"] = f"127.0.0.1:{rpc}"
            arguments = "--no-worker", "--port", rest, "--grpc-port", rpc
            replicas.append(Server(folder / name, *arguments, log=log, **environment))
        list(threads.map(stack.enter_context, replicas))
        stack.enter_context(nginx(folder, replacements))
        http, channel = clients(f"https://{front}", front, tls / "certificate.pem")
        yield SimpleNamespace(
            http=stack.enter_context(http),
            channel=stack.enter_context(channel),
            authorization=replicas[0].authorization,
            replicas=replicas,
            folder=folder,
            database_url=environment["WUGD_DATABASE_URL"],
        )


def test_a_model_saved_on_one_is_served_by_the_other_within_a_second(site):
    one, other = site.replicas
    for version in (1, 2, 3):
        saving = one.http.put("/v1/models/L", json={"text": PLURALS}, headers=one.authorization)
        assert saving.json()["version"] == version
        # The other trusts what it last saw for less than this.
        time.sleep(0.1)
        reply = other.http.post(
            "/v1/models/L/predict", json={"inputs": ["dog"]}, headers=one.authorization
        )
        assert reply.json()["version"] == version


def test_a_key_revoked_on_one_is_refused_by_the_other_within_a_second(site):
    one, other = site.replicas
    key = one.http.post("/v1/keys", json={"name": "page"}, headers=one.authorization).json()["key"]
    assert predicting(other, "hungarian", authorization=f"Bearer {key}") == BOTH_OK
    one.http.delete("/v1/keys/page", headers=one.authorization).raise_for_status()
    time.sleep(1)
    assert predicting(site, "hungarian", authorization=f"Bearer {key}") == (
        401,
        grpc.StatusCode.UNAUTHENTICATED,
    )


def test_a_browser_signs_in_through_the_proxy_and_both_replicas_know_it(site, new_page):
    def replicas_asked():
        lines = (site.folder / "access.log").read_text().splitlines()[before:]
        return {json.loads(line)["replica"] for line in lines}

    before = len((site.folder / "access.log").read_text().splitlines())
    page = new_page(base_url=str(site.http.base_url), ignore_https_errors=True)
    page.goto("/")
    page.get_by_label("Key").fill(site.replicas[0].key)
    with page.expect_request(lambda request: "/~" in request.url) as entering:
        page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Try a word")).to_be_visible()
    page.goto("/workbench/models")
    expect(page.get_by_role("link", name="hungarian")).to_be_visible()
    until(lambda: len(replicas_asked()) == 2)
    [cookie] = page.context.cookies()
    assert cookie["secure"] and cookie["httpOnly"]

    def statuses():
        path, sent = urlsplit(entering.value.url).path, f"{cookie['name']}={cookie['value']}"
        return [it.http.get(path, headers={"cookie": sent}).status_code for it in site.replicas]

    assert statuses() == [200, 200]
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert statuses() == [401, 401]


def test_a_rolling_restart_under_load_loses_no_request_and_logs_no_secret(site, monkeypatch):
    monkeypatch.setenv("WUGD_DATABASE_URL", site.database_url)
    (site.folder / "rolling.toml").write_text(HEAD + items(), "utf-8")
    assert command_in_process("experiment", "create", site.folder / "rolling.toml").returncode == 0
    tokens, versions, counts, is_over = [], [], Counter(), threading.Event()

    def predict():
        assert predicting(site, "hungarian") == BOTH_OK

    def save():
        reply = site.http.put("/v1/models/M", json={"text": PLURALS}, headers=site.authorization)
        versions.append(reply.raise_for_status().json()["version"])

    def take_part():
        reply = site.http.post("/v1/experiments/rolling/participants", json={"consent": True})
        tokens.append(token := reply.raise_for_status().json()["participant"])
        for trial in reply.json()["trials"]:
            response = {"trial": trial["trial"], "choice": trial["options"][0]}
            site.http.post(f"/v1/participants/{token}/responses", json=response).raise_for_status()

    def repeat(ask, pause):
        while not is_over.wait(pause):
            ask()
            counts[ask] += 1

    def let_each_ask_again():
        before = counts.copy()
        until(lambda: any(it.done() for it in load) or len(counts - before) == 3)

    with ThreadPoolExecutor(8) as threads:
        askers = [(predict, 0.005)] * 4 + [(save, 0.1), (take_part, 0.1)]
        load = [threads.submit(repeat, *asker) for asker in askers]
        try:
            for replica in site.replicas:
                let_each_ask_again()
                replica.process.terminate()
                until(lambda: replica.http.get("/readyz").status_code == 503)  # noqa: B023
                replica.__exit__()
                assert replica.process.returncode == 0
                let_each_ask_again()
                replica.__enter__()
            let_each_ask_again()
        finally:
            is_over.set()
    for asker in load:
        asker.result()
    # Nothing was done twice, either.
    assert versions == list(range(1, len(versions) + 1))
    assert len(rows(command_in_process("experiment", "export", "rolling").stdout)) == 6 * len(
        tokens
    )

    site.http.get(f"/workbench/sign-in?code={tokens[0]}")
    logs = {path.stem: path.read_text() for path in site.folder.glob("*.log")}
    assert '"replica_status":"502, 200"' in logs["access"]
    request_id = site.http.get("/v1/jobs").headers["x-request-id"]
    for name in ("access", "replicas"):
        until(lambda: request_id in (site.folder / f"{name}.log").read_text())  # noqa: B023
    everything = "".join(path.read_text() for path in site.folder.glob("*.log"))
    assert not [secret for secret in [*tokens, site.replicas[0].key] if secret in everything]
