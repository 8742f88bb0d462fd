"""Which constraints are markedness, and which faithfulness."""

import re
from typing import Literal

from wugd.messages import Message, Names

_FAITHFULNESS = re.compile(r"(?i:ide|fai|id[(-]|max|dep|map|\*ma)|F:")


class Classes(Message):
    classes: dict[str, Literal["markedness", "faithfulness"]] = {}
    """By name. Others are faithfulness if named like Ident, Id-, Faith, Max, Dep, *Map or F:."""

    def is_faithfulness(self, names: Names) -> list[bool]:
        flags = [bool(_FAITHFULNESS.match(name)) for name in names.full]
        for name, kind in self.classes.items():
            flags[names.position(name, "classes")] = kind == "faithfulness"
        return flags
