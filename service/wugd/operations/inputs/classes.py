"""Which constraints are markedness, and which faithfulness."""

import re
from itertools import compress
from typing import Annotated, Literal

from pydantic import PrivateAttr

from wugd.grammar import Grammar
from wugd.messages import Message, Names, Option

_FAITHFULNESS = re.compile(r"(?i:ide|fai|id[(-]|max|dep|map|\*ma)|F:")


class Classes(Message):
    classes: Annotated[
        dict[str, Literal["markedness", "faithfulness"]],
        Option(value="FILE|NAME=M|NAME=F"),
    ] = {}
    """By name. Others are faithfulness if named like Ident, Id-, Faith, Max, Dep, *Map or F:."""

    _by_rule: frozenset[str] = PrivateAttr(frozenset())

    def take_classes_from(self, grammar: Grammar | None) -> None:
        """Take a grammar's Ident, Max and Dep rules for faithfulness, whatever their names."""
        if grammar:
            self._by_rule = frozenset(
                compress(grammar.constraints, grammar.compiled.is_faithfulness)
            )

    def is_faithfulness(self, names: Names) -> list[bool]:
        flags = [name in self._by_rule or bool(_FAITHFULNESS.match(name)) for name in names.full]
        for name, kind in self.classes.items():
            flags[names.position(name, "classes")] = kind == "faithfulness"
        return flags
