"""What a key may do. Each scope includes those before it."""

from typing import Literal, get_args

Scope = Literal["predict", "write", "admin"]
Needs = Literal["public", Scope]
"""Who may call an operation: anyone, or a key with at least this scope."""

_RANKS: dict[Needs, int] = {needs: rank for rank, needs in enumerate(get_args(Needs))}


def covers(held: Needs, needed: Needs) -> bool:
    return _RANKS[held] >= _RANKS[needed]
