import os
from pathlib import Path

import pytest
from doors import DOORS
from hypothesis import settings
from postgres import Postgres
from running import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# No test, nor any process that one starts, fetches a study's data from its real source.
os.environ["WUGD_DOWNLOADS"] = "off"


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """One store for the library, the commands and the server; never the user's own."""
    path = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WUGD_HOME", str(path))
        patch.delenv("WUGD_DATABASE_URL", raising=False)
        yield path


@pytest.fixture(scope="session")
def public_data():
    """The folder of other people's files, which are not part of the project."""
    if not os.environ.get("WUGD_TEST_DATA"):
        pytest.skip("WUGD_TEST_DATA is not set")
    return Path(os.environ["WUGD_TEST_DATA"])


@pytest.fixture(scope="session")
def postgres():
    if not os.environ.get("WUGD_TEST_POSTGRES"):
        pytest.skip("WUGD_TEST_POSTGRES does not name the folder of PostgreSQL's programs")
    with Postgres(os.environ["WUGD_TEST_POSTGRES"]) as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path, monkeypatch):
    """An empty store of each kind in turn, for this process and its children. Its URL, if any."""
    monkeypatch.setenv("WUGD_HOME", str(tmp_path))
    if request.param == "sqlite":
        return None
    url = request.getfixturevalue("postgres").new_database()
    monkeypatch.setenv("WUGD_DATABASE_URL", url)
    return url


@pytest.fixture(scope="session")
def server(home):
    with Server(home, WUGD_RATE_LIMIT="off") as running:
        yield running


@pytest.fixture(scope="session")
def doors(server, tmp_path_factory):
    return {name: door(server, tmp_path_factory.mktemp(name)) for name, door in DOORS.items()}


@pytest.fixture(params=DOORS)
def door(request, doors):
    """Each of the library, the command, REST and gRPC in turn."""
    return doors[request.param]
