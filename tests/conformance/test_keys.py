"""Keys are made, listed and revoked through every door, and the server follows."""

import pytest
from doors import Refused
from workers import until


def test_a_keys_life(door, server):
    def status():
        headers = {"authorization": f"Bearer {made['key']}"}
        return server.http.get("/v1/jobs", headers=headers).status_code

    made = door.call("create_key", name="lab", scope="write")
    assert status() == 200
    listed = door.call("list_keys")["keys"]
    assert {"name": "lab", "scope": "write", "created": made["created"]} in listed
    with pytest.raises(Refused, match="there is a key 'lab'"):
        door.call("create_key", name="lab")
    assert door.call("revoke_key", name="lab")["scope"] == "write"
    until(lambda: status() == 401)
    with pytest.raises(Refused, match="there is no key 'lab'"):
        door.call("revoke_key", name="lab")


def test_a_key_has_the_least_scope_unless_asked(door):
    assert door.call("create_key", name="page")["scope"] == "predict"
    door.call("revoke_key", name="page")
    with pytest.raises(Refused, match="name"):
        door.call("create_key", name='a "b"')
