"""Stopping work when its HTTP client leaves. gRPC does this by itself."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from starlette.types import Receive

from wugd.errors import Cancelled

T = TypeVar("T")


async def while_connected(work: Awaitable[T], receive: Receive) -> T:
    """For a request whose body has been read, or is not wanted."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(_disconnection(receive))
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise Cancelled("the client went away")
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()
        # It holds any error, whose traceback holds this frame and a request's memory.
        del working


async def _disconnection(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
