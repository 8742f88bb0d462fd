"""Install wugd into an empty environment outside the checkout, and use it there.

    python tests/system/install/check.py dist/wugd-0.2.0-….whl
    python tests/system/install/check.py dist/wugd-0.2.0.tar.gz
    python tests/system/install/check.py git+file:///path/to/wugd

It needs only Python, on any system, and installs with pip or with the uv named by `--uv`.
"""

import argparse
import json
import math
import os
import re
import shutil
import subprocess
import sys
import time
import venv
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

CHECKOUT = Path(__file__).resolve().parents[3]
TABLEAUX = "input,output,frequency,*Coda\ntaʃ,ta,3,\ntaʃ,taʃ,1,1\n"
fetch = build_opener(ProxyHandler({}), HTTPCookieProcessor()).open


class Installed:
    def __init__(self, folder, package, uv):
        self.folder = folder
        self.programs = folder / "env" / ("Scripts" if sys.platform == "win32" else "bin")
        outer = {k: v for k, v in os.environ.items() if not k.startswith(("WUGD_", "PYTHON"))}
        if str(package).endswith(".whl"):
            folders = outer["PATH"].split(os.pathsep)
            outer["PATH"] = os.pathsep.join(
                it for it in folders if not shutil.which("cargo", path=it)
            )
        self.options = {
            "cwd": folder,
            "env": outer | {"WUGD_HOME": str(folder / "home")},
            "stdout": subprocess.PIPE,
            "encoding": "utf-8",
        }
        venv.create(folder / "env", with_pip=uv is None)
        installer = [uv, "pip"] if uv else [self.programs / "pip"]
        self.run(*installer, "install", "-q", *(["--python", "env"] if uv else []), package)

    def run(self, *command):
        return subprocess.run(command, check=True, timeout=3600, **self.options).stdout

    def wugd(self, *arguments):
        return json.loads(self.run(self.programs / "wugd", *arguments, "--json"))


def check_files(installed):
    """A template or a grammar that is left out may be missed only by one rare command."""
    [package] = installed.folder.glob("env/**/site-packages/wugd")
    tracked = installed.run("git", "-C", CHECKOUT / "service/wugd", "ls-files", "-z").split("\0")
    assert "__init__.py" in tracked
    missing = [name for name in tracked if not (package / name).exists()]
    assert not missing, missing


def check_fit(installed):
    (installed.folder / "tableaux.csv").write_text(TABLEAUX, encoding="utf-8")
    fit = installed.wugd("fit", "tableaux.csv", "--save", "mine")
    assert math.isclose(fit["weights"]["*Coda"], math.log(3), rel_tol=1e-6), fit
    assert "taʃ" in installed.run(installed.programs / "wugd", "predict", "mine", "taʃ")


def check_examples(installed):
    bundled = {path.stem for path in (CHECKOUT / "service/wugd/examples").glob("*.toml")}
    program = (
        "import wugd, sys; print(*(len(wugd.load_grammar(n).constraints) for n in sys.argv[1:]))"
    )
    counts = installed.run(installed.programs / "python", "-c", program, *bundled).split()
    assert len(counts) == len(bundled) and "0" not in counts, counts
    [prediction] = installed.wugd("predict", "hungarian", "hádél")["predictions"]
    assert {it["output"] for it in prediction["candidates"]} == {"hádélnak", "hádélnek"}
    figures = installed.wugd("study", "listed-forms")["figures"]
    assert any(figure.get("holds") for figure in figures), figures


def check_pages(url, workbench):
    pages = [workbench + page for page in ("", "models/hungarian", "manual/notation.md")]
    for path in "/docs", "/experiments/hungarian", *pages:
        with fetch(url + path, timeout=120) as reply:
            page = reply.read().decode()
        assets = re.findall(r'<(?:script|link)\b[^>]*\b(?:src|href)="(?!data:)([^"]+)"', page)
        assert assets, path
        for asset in (urljoin(reply.url, asset) for asset in assets):
            assert asset.startswith(f"{url}/"), f"{path} does not work offline: {asset}"
            assert fetch(asset, timeout=120).read(), asset


def check_service(installed):
    installed.wugd("experiment", "create", "hungarian")
    job = installed.wugd("fit", "tableaux.csv", "--background")["job"]
    command = [installed.programs / "wugd", "serve", "--port", "0", "--grpc-port", "0"]
    with subprocess.Popen(command, **installed.options) as server:
        try:
            sign_in = next(line.split()[1] for line in server.stdout if line.startswith("Web"))
            url = sign_in.partition("/workbench")[0]
            with fetch(sign_in, timeout=120) as entered:
                check_pages(url, entered.url.removeprefix(url))
            request = json.dumps({"inputs": ["hádél"]}).encode()
            assert json.load(fetch(f"{url}/v1/models/hungarian/predict", request))["predictions"]
            deadline = time.monotonic() + 300
            while (state := installed.wugd("jobs", "show", job)["state"]) in ("queued", "running"):
                assert time.monotonic() < deadline, "the server's worker did not run the job"
                time.sleep(1)
            assert state == "succeeded"
        finally:
            server.terminate()
            server.communicate(timeout=60)


def check(package, uv=None):
    package = str(package) if "://" in str(package) else Path(package).resolve()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        installed = Installed(Path(folder), package, uv)
        for step in check_files, check_fit, check_examples, check_service:
            step(installed)
            print(f"{step.__name__}: ok", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("package", help="a wheel, a source archive or a git URL")
    parser.add_argument("--uv")
    check(**vars(parser.parse_args()))
