# Generated from wugd.operations by `make generate`. Do not edit.

from typing import Literal

from wugd.library.calls import call
from wugd.operations.admin import keys as _operations
from wugd.operations.admin.keys import CreateKeyResult, KeySummary


def create_key(
    name: str,
    *,
    scope: Literal["predict", "write", "admin"] | None = None,
) -> CreateKeyResult:
    """Make a key.

    Args:
        name: Whose key it is, or what it is for. The log gives this name.
        scope: predict uses saved models; write does all else but manage keys; admin does that
            too. By default predict.
    """
    return call(_operations.create_key, **locals())


def list_keys() -> list[KeySummary]:
    """List the keys' names and scopes."""
    return call(_operations.list_keys, **locals()).keys


def revoke_key(
    name: str,
) -> KeySummary:
    """Revoke a key. Within a second, no server accepts it.

    Args:
        name: Whose key it is, or what it is for. The log gives this name.
    """
    return call(_operations.revoke_key, **locals())
