"""Write what the clients need to know of the service, beyond its .proto files."""

import asyncio
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from wugd.logs import Log
from wugd.operations import all_operations
from wugd.server.core import Service
from wugd.server.rest import create_app
from wugd.settings import Settings

HERE = Path(__file__).parent


async def openapi() -> object:
    with TemporaryDirectory() as home:
        service = Service(Settings(home=Path(home), database_url=None), Log())
        async with httpx.AsyncClient(transport=httpx.ASGITransport(create_app(service))) as http:
            return (await http.get("http://localhost/openapi.json")).raise_for_status().json()


def retries() -> object:
    """A gRPC service config. A call that may have had an effect is repeated only if refused."""

    def policy(*codes: str) -> object:
        pauses = {"initialBackoff": "0.2s", "maxBackoff": "2s", "backoffMultiplier": 2}
        return {"maxAttempts": 4, **pauses, "retryableStatusCodes": codes}

    repeatable = sorted(op.rpc.split("/") for op in all_operations() if op.is_repeatable)
    names = [{"service": f"wugd.v1.{service}", "method": method} for service, method in repeatable]
    return {
        "methodConfig": [
            {"name": [{}], "retryPolicy": policy("RESOURCE_EXHAUSTED")},
            {"name": names, "retryPolicy": policy("RESOURCE_EXHAUSTED", "UNAVAILABLE")},
        ]
    }


def write(name: str, content: object) -> None:
    path, text = HERE / name, json.dumps(content, indent=2) + "\n"
    # An untouched file spares make a rebuild.
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


write("typescript/openapi.json", asyncio.run(openapi()))
write("go/retries.json", retries())
