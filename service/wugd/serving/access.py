"""Keys, and the rate limit on callers without one."""

import asyncio
from time import monotonic

from wugd.errors import RateLimited, Unauthenticated, Unreachable
from wugd.store.keys import Keys

_TRUST_KEY_SECONDS = 1.0
_BURST_SECONDS = 10.0
_MAX_ADDRESSES = 100_000

NEEDS_KEY = "this needs a key, sent as 'Authorization: Bearer KEY'; `wugd key` prints it"


class Access:
    def __init__(self, keys: Keys, per_second: float | None) -> None:
        self._keys = keys
        self._per_second = per_second
        self._trusted_until: dict[str, float] = {}
        # By address, when its requests so far will have been paid for at the allowed rate.
        self._paid_until: dict[str, float] = {}

    async def admit(self, authorization: str | None, address: str) -> bool:
        """Whether the caller has a key. A wrong key is refused even where none is needed."""
        if authorization is None:
            self._charge(address)
            return False
        trusted_until = self._trusted_until.get(authorization)
        if trusted_until is not None and monotonic() < trusted_until:
            return True
        if trusted_until is None:
            self._charge(address)
        scheme, _, key = authorization.partition(" ")
        try:
            is_valid = scheme.lower() == "bearer" and await asyncio.to_thread(
                self._keys.is_valid, key.strip()
            )
        except Unreachable:
            # While the database is away, a key that was good stays good.
            if trusted_until is None:
                raise
            is_valid = True
        if not is_valid:
            self._trusted_until.pop(authorization, None)
            raise Unauthenticated(f"the key is not valid; {NEEDS_KEY}")
        self._trusted_until[authorization] = monotonic() + _TRUST_KEY_SECONDS
        return True

    def _charge(self, address: str) -> None:
        if self._per_second is None:
            return
        now = monotonic()
        paid_until = max(now, self._paid_until.get(address, now)) + 1 / self._per_second
        if paid_until > now + _BURST_SECONDS:
            raise RateLimited(
                f"without a key, an address may send {self._per_second:g} requests a second"
            )
        if len(self._paid_until) >= _MAX_ADDRESSES:
            self._paid_until.clear()
        self._paid_until[address] = paid_until
