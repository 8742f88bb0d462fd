"""What the tools in deploy/check cannot know."""

import re
from pathlib import Path

from wugd.settings import Settings

ROOT = Path(__file__).parents[3]


def test_the_files_and_the_docs_name_only_real_settings():
    def names(*paths):
        return {name for path in paths for name in re.findall(r"WUGD_\w+", path.read_text())}

    real = {f"WUGD_{name.upper()}" for name in Settings.model_fields}
    real |= names(ROOT / "service/wugd/cli/local.py")
    files = [path for path in (ROOT / "deploy").rglob("*") if path.is_file()]
    assert names(*files, ROOT / "docs/deployment.md", ROOT / "docs/service.md") <= real


def test_systemd_does_not_stop_the_service_when_a_worker_runs_out_of_memory():
    assert "OOMPolicy=continue" in (ROOT / "deploy/wugd.service").read_text().splitlines()
