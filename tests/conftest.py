import os
from pathlib import Path

import pytest
from doors import DOORS
from hypothesis import settings
from running import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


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
