"""Real Chromium, from the system, which talks only to the tests' own server; and a certificate."""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

# Playwright adds --headless and --no-sandbox, and makes a new profile.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("WUGD_TEST_CHROMIUM") or shutil.which("chromium")
    assert path, "install chromium, or give its path in WUGD_TEST_CHROMIUM"
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def new_page(browser):
    """Opens a page in a new profile, as on some device. No script may fail or be blocked."""
    contexts, failures = [], []

    def open_page(**device):
        contexts.append(browser.new_context(**device))
        contexts[-1].set_default_timeout(60_000)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: failures.append(error))
        page.on("dialog", lambda dialog: failures.append(dialog.message))
        page.on("console", lambda it: "Content Security" in it.text and failures.append(it.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not failures


@pytest.fixture(scope="session")
def tls(tmp_path_factory):
    """A folder with a certificate.pem for 127.0.0.1, and its key.pem."""
    folder = tmp_path_factory.mktemp("tls")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=wugd"
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    subprocess.run(["openssl", *request.split()], cwd=folder, check=True, capture_output=True)
    return folder
