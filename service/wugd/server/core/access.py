"""Keys, their scopes, and the rates at which callers may send."""

import asyncio
from functools import partial
from time import monotonic

from wugd.errors import Forbidden, Unauthenticated, Unreachable
from wugd.scopes import Needs, covers
from wugd.server.core.callers import Caller
from wugd.server.core.lookups import look_up
from wugd.server.core.rates import Rate
from wugd.settings import Settings
from wugd.store.keys import Key, Keys

_TRUST_KEY_SECONDS = 0.5

NEEDS_KEY = "this needs a key, sent as 'Authorization: Bearer KEY'; `wugd key` prints it"


class Access:
    def __init__(self, keys: Keys, settings: Settings) -> None:
        self._keys = keys
        self._by_address = Rate(settings.rate_limit, "without a key, an address")
        self._by_key = Rate(settings.key_rate_limit, "a key")
        self._trusted: dict[str, tuple[Key, float]] = {}
        self._lookups: dict[str, asyncio.Future[Key | None]] = {}

    async def admit(self, caller: Caller, scope: Needs) -> bool:
        """Refuse a caller who lacks the scope. Whether it has a key, which "public" leaves open.

        A wrong key is refused even where none is needed.
        """
        if caller.authorization is None:
            self._by_address.charge(caller.address)
            if scope != "public":
                raise Unauthenticated(NEEDS_KEY)
            return False
        kind, _, secret = caller.authorization.partition(" ")
        secret = secret.strip() if kind.lower() == "bearer" else ""
        key, trusted_until = self._trusted.get(secret, (None, 0))
        if monotonic() >= trusted_until:
            # One look-up serves all the requests that arrive meanwhile.
            if (lookup := self._lookups.get(secret)) is None:
                if key is None:
                    self._by_address.charge(caller.address)
                lookup = self._lookups[secret] = asyncio.ensure_future(self._look_up(secret, key))
            key = await asyncio.shield(lookup)
        self.allow(caller, key, scope)
        return True

    def allow(self, caller: Caller, key: Key | None, scope: Needs) -> None:
        """For a caller whose key has been looked up, by its secret or through a session."""
        if key is None:
            raise Unauthenticated(f"the key is not valid; {NEEDS_KEY}")
        caller.key = key.name
        self._by_key.charge(key.name)
        if not covers(key.scope, scope):
            raise Forbidden(f"this needs the scope {scope}, and the key has {key.scope}")

    def expire(self) -> None:
        """After this process may have revoked a key."""
        self._trusted = {secret: (key, 0) for secret, (key, _) in self._trusted.items()}

    async def _look_up(self, secret: str, known: Key | None) -> Key | None:
        trusted_until = monotonic() + _TRUST_KEY_SECONDS
        try:
            key = await look_up(partial(self._keys.find, secret), has_fallback=known is not None)
        except Unreachable:
            # While the database is away, a key that was good stays good.
            if known is None:
                raise
            key, trusted_until = known, monotonic() + _TRUST_KEY_SECONDS
        finally:
            del self._lookups[secret]
        if key is None:
            self._trusted.pop(secret, None)
        else:
            self._trusted[secret] = key, trusted_until
        return key
