import pytest
from workers import Workers


@pytest.fixture
def workers(monkeypatch):
    monkeypatch.setenv("WUGD_WORKER_TIMEOUT", "1")
    started = Workers()
    yield started
    started.kill_all()


@pytest.fixture
def log(tmp_path):
    return tmp_path / "steps.log"
