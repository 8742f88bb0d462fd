"""Every command, option, function, parameter, route and RPC of the last release is still there."""

import json
from pathlib import Path

from released.surface import names


def test_no_released_name_is_gone():
    released = set(json.loads(Path(__file__).with_name("names.json").read_text()))
    assert len(released) > 1000
    assert sorted(released - names()) == []
