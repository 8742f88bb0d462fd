"""What is logged of a fault, and whose address is believed."""

import json
import logging
from ipaddress import ip_network

import pytest
from wugd.logs import Log
from wugd.server.core.callers import Callers


def test_an_exceptions_text_is_logged_without_secrets():
    key, token, log = "wugd_" + "a-" * 21 + "a", "0123456789abcdef" * 2, Log()
    error = ValueError(f"{key} for {token} at postgresql://wugd:hunter@db/wugd")
    log.emit(logging.makeLogRecord({"levelname": "ERROR", "exc_info": (ValueError, error, None)}))
    [line] = map(json.loads, log._lines)
    assert line["exception"] == "ValueError: *** for *** at postgresql://***@db/wugd"


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "address"),
    [
        ("192.0.2.1", "192.0.2.2", "192.0.2.1"),
        ("10.0.0.1", "", "10.0.0.1"),
        ("10.0.0.1", "192.0.2.3, 192.0.2.2,10.0.0.2", "192.0.2.2"),
        ("10.0.0.1", "2001:DB8::1", "2001:db8::1"),
        ("10.0.0.1", "192.0.2.2, unknown", "10.0.0.1"),
    ],
)
def test_only_a_trusted_proxy_names_the_caller(peer, forwarded_for, address):
    assert Callers([ip_network("10.0.0.0/8")]).new(peer, None, forwarded_for, "").address == address
