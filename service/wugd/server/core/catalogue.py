"""The models in memory, kept in step with a store that other processes write to."""

import asyncio
from collections import OrderedDict
from dataclasses import dataclass
from functools import partial
from math import inf
from time import monotonic

from wugd import examples
from wugd.errors import NotFound, Unauthenticated, Unavailable
from wugd.models import Model, Reference
from wugd.operations import Context
from wugd.server.core.access import NEEDS_KEY
from wugd.server.core.lookups import look_up

# Shorter than it takes a command to exit, so a model is served as soon as its save returns.
_FRESH_SECONDS = 0.025
# While the database is away, a model in memory goes on answering.
_RETRY_SECONDS = 0.5
_MAX_MODELS = 64


@dataclass(slots=True)
class _Entry:
    model: Model
    fresh_until: float


class Catalogue:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._lookups: dict[tuple[str, bool], asyncio.Future[Model]] = {}

    async def get(self, name: str, has_key: bool) -> Model:
        """Without a key, a private model and a missing one look the same."""
        entry = self._entries.get(name)
        if entry is not None and monotonic() < entry.fresh_until:
            model = entry.model
        else:
            # One look-up serves all the requests that arrive meanwhile.
            if (lookup := self._lookups.get((name, has_key))) is None:
                known = entry.model if entry else None
                lookup = asyncio.ensure_future(self._refresh(name, has_key, known))
                self._lookups[name, has_key] = lookup
            model = await asyncio.shield(lookup)
        if not (has_key or model.public):
            raise Unauthenticated(NEEDS_KEY)
        return model

    def expire(self) -> None:
        """After this process has written to the store."""
        for entry in self._entries.values():
            if entry.model.version is not None:
                entry.fresh_until = 0

    async def _refresh(self, name: str, has_key: bool, known: Model | None) -> Model:
        fresh_until = inf if name in examples.NAMES else monotonic() + _FRESH_SECONDS
        try:
            model = await self._load(name, has_key, known)
        except Unavailable:
            if known is None:
                raise
            model, fresh_until = known, monotonic() + _RETRY_SECONDS
        except NotFound:
            self._entries.pop(name, None)
            if has_key:
                raise
            raise Unauthenticated(NEEDS_KEY) from None
        finally:
            del self._lookups[name, has_key]
        self._entries[name] = _Entry(model, fresh_until)
        self._entries.move_to_end(name)
        if len(self._entries) > _MAX_MODELS:
            self._entries.popitem(last=False)
        return model

    async def _load(self, name: str, has_key: bool, known: Model | None) -> Model:
        if name in examples.NAMES:
            return await asyncio.to_thread(self._context.model, name)
        reference, models = Reference.parse(name), self._context.store.models
        version, is_public = await look_up(partial(models.find, reference), known is not None)
        if known is not None and known.version == version:
            return known
        if not (has_key or is_public):
            raise NotFound(name)
        return await asyncio.to_thread(models.load, Reference(reference.name, version))
