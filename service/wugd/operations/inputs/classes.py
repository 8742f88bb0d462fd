"""Which constraints are markedness, and which faithfulness."""

import re
from collections.abc import Sequence
from itertools import compress
from typing import Annotated, Literal

from pydantic import PrivateAttr

from wugd.errors import InvalidInput
from wugd.grammar import Grammar
from wugd.messages import ConstraintValues, Message, Names, Option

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


def bias_by_constraint(
    bias: ConstraintValues, names: Names, is_faithfulness: Sequence[bool]
) -> list[float | None]:
    """A constraint's own bias, or else the one number if it is faithfulness."""
    if bias.default and not any(is_faithfulness):
        raise InvalidInput("bias: no constraint is known as faithfulness; give the bias by name")
    pairs = zip(bias.resolve_own(names, "bias"), is_faithfulness, strict=True)
    return [bias.default if own is None and is_faithful else own for own, is_faithful in pairs]
