"""The models in memory, kept in step with a store that other processes write to."""

import asyncio
from collections import OrderedDict
from dataclasses import dataclass
from math import inf
from time import monotonic

from wugd import examples
from wugd.errors import NotFound, Unauthenticated, Unavailable
from wugd.models import Model, Reference
from wugd.operations import Context
from wugd.server.core.access import NEEDS_KEY

# Shorter than it takes a command to exit, so a model is served as soon as its save returns.
_FRESH_SECONDS = 0.025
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
                lookup = asyncio.ensure_future(self._refresh(name, has_key, entry))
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

    async def _refresh(self, name: str, has_key: bool, entry: _Entry | None) -> Model:
        fresh_until = inf if name in examples.NAMES else monotonic() + _FRESH_SECONDS
        try:
            model = await asyncio.to_thread(
                self._load, name, has_key, entry.model if entry else None
            )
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

    def _load(self, name: str, has_key: bool, known: Model | None) -> Model:
        if name in examples.NAMES:
            return self._context.model(name)
        reference, models = Reference.parse(name), self._context.store.models
        try:
            version, is_public = models.find(reference)
        except Unavailable:
            if known is None:
                raise
            return known
        if known is not None and known.version == version:
            return known
        if not (has_key or is_public):
            raise NotFound(name)
        return models.load(Reference(reference.name, version))
