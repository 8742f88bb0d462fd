"""The strings that stand under a class's fields, which describe them in the API's documents.

Pydantic can read them as each class is made, but that takes a sixth of a small command's time.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise


def field_docstring(cls: type, field: str) -> str | None:
    owner = next(base for base in cls.__mro__ if field in inspect.get_annotations(base))
    return _in_module(owner.__module__).get((owner.__name__, field))


@cache
def _in_module(name: str) -> dict[tuple[str, str], str]:
    found = {}
    for cls in ast.parse(inspect.getsource(sys.modules[name])).body:
        if isinstance(cls, ast.ClassDef):
            for pair in pairwise(cls.body):
                match pair:
                    case ast.AnnAssign(ast.Name(field)), ast.Expr(ast.Constant(str(text))):
                        found[cls.name, field] = inspect.cleandoc(text)
    return found
