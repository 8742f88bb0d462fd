"""Making, listing and revoking keys to the service."""

from typing import TYPE_CHECKING

from pydantic import Field

from wugd.messages import Message, iso_8601
from wugd.operations.base import Context, operation
from wugd.presentation import BaseResult, Parts, Table, Text, cells
from wugd.scopes import Scope

if TYPE_CHECKING:
    from wugd.store.keys import Key


class KeySummary(BaseResult):
    name: str
    scope: Scope
    created: str
    """In ISO 8601."""

    def summary(self) -> str:
        return f"Revoked {self.name}."


def _summary(key: "Key") -> KeySummary:
    return KeySummary(name=key.name, scope=key.scope, created=iso_8601(key.created))


class KeyRequest(Message):
    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=64)
    """Whose key it is, or what it is for. The log gives this name."""


class CreateKeyRequest(KeyRequest):
    scope: Scope = "predict"
    """predict uses saved models; write does all else but manage keys; admin does that too."""


class CreateKeyResult(KeySummary):
    key: str
    """The secret. It is not kept, and cannot be shown again."""

    def summary(self) -> str:
        return f"A new key for {self.name}, with the scope {self.scope}."

    def present(self) -> Parts:
        yield Text(self.key, is_verbatim=True)


@operation(
    CreateKeyRequest,
    CreateKeyResult,
    rpc="KeyService/CreateKey",
    route="POST /v1/keys",
    command="keys create NAME",
    scope="admin",
    quick=True,
)
def create_key(request: CreateKeyRequest, context: Context) -> CreateKeyResult:
    """Make a key."""
    key, secret = context.store.keys.create(request.name, request.scope)
    return CreateKeyResult(**dict(_summary(key)), key=secret)


class ListKeysRequest(Message):
    pass


class ListKeysResult(BaseResult):
    keys: list[KeySummary]

    def summary(self) -> str:
        return f"{cells.plural(self.keys, 'key')}."

    def present(self) -> Parts:
        yield Table("Keys", self.keys, {"Key": "name", "Scope": "scope", "Created": "created"})


@operation(
    ListKeysRequest,
    ListKeysResult,
    rpc="KeyService/ListKeys",
    route="GET /v1/keys",
    command="keys list",
    returns="keys",
    scope="admin",
    quick=True,
)
def list_keys(request: ListKeysRequest, context: Context) -> ListKeysResult:
    """List the keys' names and scopes."""
    return ListKeysResult(keys=list(map(_summary, context.store.keys.all())))


@operation(
    KeyRequest,
    KeySummary,
    rpc="KeyService/RevokeKey",
    route="DELETE /v1/keys/{name}",
    command="keys revoke NAME",
    scope="admin",
    quick=True,
)
def revoke_key(request: KeyRequest, context: Context) -> KeySummary:
    """Revoke a key. Within a second, no server accepts it."""
    return _summary(context.store.keys.revoke(request.name))
