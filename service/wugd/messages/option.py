"""How a request's field is typed on the command line, where its name and type do not say."""

from collections.abc import Callable
from typing import NamedTuple


class Option(NamedTuple):
    """Stands in a field's `Annotated`. Most fields need none."""

    flags: str = ""
    """In place of the field's name: "--frame", "--group --groups" or "--public/--private"."""
    value: str = ""
    """What the help calls its value, as RULE. A list whose `value` has a comma, as A,B, is typed
    with commas. Other lists of text repeat the option."""
    parse: Callable[[str], object] | None = None
    """Makes one item of a list, or one pair of a mapping. A `ValueError` means another shape."""
    hidden: bool = False
    """The command fills it from another field or option."""
