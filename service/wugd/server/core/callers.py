"""Who is calling: the real address behind any proxy, and an ID for the request."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Network, ip_address
from itertools import count

from wugd import logs

_is_request_id = re.compile(r"[\w.-]{1,64}", re.ASCII).fullmatch


@dataclass(slots=True)
class Caller:
    """One request's. All but `authorization` is logged, and needs no escaping."""

    authorization: str | None
    address: str
    request_id: str = ""
    key: str = ""
    """The name of its key, once that is checked."""
    operation: str = ""
    code: str = "ok"


class Callers:
    def __init__(self, proxies: Sequence[IPv4Network | IPv6Network]) -> None:
        self._proxies = proxies
        self._prefix, self._numbers = secrets.token_hex(6), count(1)
        self.is_proxy = lru_cache(1024)(self._is_proxy)

    def new(
        self, peer: str, authorization: str | None, forwarded_for: str, request_id: str
    ) -> Caller:
        """Whatever the current task logs from now on has the request's ID."""
        if not (request_id and _is_request_id(request_id)):
            request_id = f"{self._prefix}-{next(self._numbers):x}"
        logs.request_id.set(request_id)
        address = peer
        # Each proxy appends its own caller. What stands before a stranger may be made up.
        while forwarded_for and self.is_proxy(address):
            forwarded_for, _, last = forwarded_for.rpartition(",")
            try:
                address = str(ip_address(last.partition("%")[0].strip()))
            except ValueError:
                break
        return Caller(authorization, address, request_id)

    def _is_proxy(self, address: str) -> bool:
        return bool(address) and any(ip_address(address) in network for network in self._proxies)
