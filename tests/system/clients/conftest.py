from functools import cache

import pytest
from system.clients.installed import KINDS


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """Gives a client by its name, installing it on first use."""
    return cache(lambda name: KINDS[name](tmp_path_factory.mktemp(name)))
