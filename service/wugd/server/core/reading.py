"""What reading a large request takes in either protocol: small pieces, and a count of its items."""

from wugd._core import Control
from wugd.errors import TooLarge

PIECE_BYTES = 32 << 10
"""Parsing and checking this much keeps the GIL from the event loop for a few milliseconds."""
_REPORT_EVERY = 500


class Reader:
    def __init__(self, control: Control) -> None:
        self._control, self._items, self._next_report = control, 0, _REPORT_EVERY

    def count(self, items: int) -> None:
        """Before building them: an item of a few bytes becomes a message of several hundred."""
        self._items += items
        if self._items > (most := self._control.budget):
            raise TooLarge(
                f"the request has over {most:,} words, candidates or other items; "
                "send fewer at once"
            )
        if self._items >= self._next_report:
            self._next_report = self._items + _REPORT_EVERY
            self._control.report("reading", self._items, None)
