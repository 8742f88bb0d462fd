"""Asking the store from the event loop, with a deadline."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from wugd.errors import Unreachable

T = TypeVar("T")

_SECONDS = 4
_SECONDS_WITH_FALLBACK = 1


async def look_up(query: Callable[[], T], has_fallback: bool = False) -> T:
    """A caller that can go on with an earlier answer waits less."""
    try:
        async with asyncio.timeout(_SECONDS_WITH_FALLBACK if has_fallback else _SECONDS):
            return await asyncio.to_thread(query)
    except TimeoutError:
        raise Unreachable from None
