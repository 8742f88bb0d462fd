"""Keys to the service."""

from wugd.library.calls import call
from wugd.operations.admin import keys as _keys
from wugd.scopes import Scope


def create_key(name: str, *, scope: Scope = "predict") -> _keys.CreateKeyResult:
    """Make a key. Its secret is the result's `key`, and cannot be shown again."""
    return call(_keys.create_key, name=name, scope=scope)


def list_keys() -> list[_keys.KeySummary]:
    """The keys' names and scopes."""
    return call(_keys.list_keys).keys


def revoke_key(name: str) -> _keys.KeySummary:
    """Revoke a key. Within a second, no server accepts it."""
    return call(_keys.revoke_key, name=name)
