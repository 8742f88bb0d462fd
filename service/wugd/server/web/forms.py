"""An operation's form: its fields, from its request, and its messages in the form's words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

from wugd.experiments.words import BUNDLED, DEFAULT_COUNT, Cell, WugDesign
from wugd.library import values
from wugd.operations import Operation, all_operations
from wugd.operations.parameters import LocalReading, Parameter, parameters, reading_parameters
from wugd.presentation.cells import heading

# These stand in the open, beside those that an operation cannot do without.
_COMMON = """algorithm count design experiment features files folds framework generations grammar
    items lexicon replicates runs save sigma slope trials weights""".split()  # noqa: SIM905
_LABELS = {
    "a_priori": "A priori rankings",
    "data": "Data file",
    "mu": "Prior mean μ",
    "prior": "Prior file",
    "save": "Save as",
    "sigma": "Prior σ",
    "slope": "Random slopes",
    "sigmas": "Values of σ",
}
# The command `design wugs` takes these parts of a design as options, and so does its form.
DESIGN_PARTS = ("must", "must_not", "shortest", "longest", "order", "phonotactics")
_MAIN = ("data", "files", "languages")


@dataclass(frozen=True)
class Field:
    """It takes text, files, or either."""

    parameter: Parameter
    group: Literal["common", "more", "reading"]

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def label(self) -> str:
        return _LABELS.get(self.name) or heading(self.name)

    @property
    def flag(self) -> str:
        return values.flags(self.parameter)[0].partition("/")[0]

    @property
    def is_main(self) -> bool:
        """Whether it is the file to analyse, which the options for reading describe."""
        return self.name in _MAIN and self.takes_files

    @property
    def takes_files(self) -> bool:
        kind, value = self.parameter.kind, self.parameter.option.value
        is_named = (kind, self.name) in (("other", "languages"), ("values", "weights"))
        return kind in ("file", "grammar", "model") or "FILE" in value or is_named

    @property
    def takes_several_files(self) -> bool:
        return self.parameter.shape == "list" and self.parameter.option.value != "FILE"

    @property
    def control(self) -> Literal["checkbox", "select", "number", "lines", "text"] | None:
        """For its text. None, if it takes only files."""
        it = self.parameter
        if it.kind == "file" or it.option.value == "FILE" or self.is_main:
            return None
        if it.kind == "flag":
            return "checkbox" if it.default is False else "select"
        if it.kind != "values" and values.is_repeated(it):
            return "lines"
        if it.choices or it.kind in ("grammar", "model") or self.name == "design":
            return "select"
        return "number" if it.kind in ("integer", "number") and it.shape == "one" else "text"

    def choices(self, names: Mapping[str, Sequence[str]]) -> Sequence[str]:
        """`names` has those that the store holds, by the kind or the name of a field."""
        it = self.parameter
        if it.kind == "flag":
            return ["yes", "no"]
        if self.name == "design":
            return BUNDLED
        return it.choices or names.get(it.kind) or names.get(self.name, ())

    @property
    def placeholder(self) -> str:
        it = self.parameter
        if it.kind == "flag":
            return "Default" if it.default is None else "Default: yes"
        if self.control == "select":
            unset = "Default" if it.choices and not it.is_required else "None chosen"
            return f"Default: {it.default}" if it.default else unset
        if isinstance(it.default, int | float):
            return f"{it.default:.10g}"
        shapes = [shape.strip("'") for shape in it.option.value.split("|") if shape != "FILE"]
        return " or ".join(shapes) or ("NAME=VALUE" if it.shape == "mapping" else "")

    @property
    def hint(self) -> str:
        """How to type it."""
        if self.parameter.kind == "values":
            return "Write 2, or by name as Max=2, Dep=0.5. Both together: 2; Max=5."
        if values.has_commas(self.parameter):
            return "With commas between."
        return "One on each line." if self.control == "lines" else ""


@cache
def fields_of(operation: Operation[Any, Any]) -> dict[str, Field]:
    """The data come first, and the name to save under comes last."""
    own = parameters(operation.request)
    if operation.name == "wugs":
        own["count"] = replace(parameters(Cell)["count"], default=DEFAULT_COUNT)
        own |= {name: parameters(WugDesign)[name] for name in DESIGN_PARTS}
    found = []
    for name, it in (own | reading_parameters(own)).items():
        is_common = it.is_required or name in (*operation.arguments, *_COMMON)
        if not it.option.hidden:
            is_reading = it.owner is LocalReading
            found.append(Field(it, "reading" if is_reading else "common" if is_common else "more"))
    last = {"slope": 1, "save": 2}
    found.sort(key=lambda it: (not it.is_main, not it.parameter.is_required, last.get(it.name, 0)))
    return {field.name: field for field in found}


def in_page_words(text: str, fields: Mapping[str, Field] = {}) -> str:
    """With the labels of the page's fields in place of their options and names."""
    by_flag = {field.flag: field for field in fields.values()}

    def label(found: re.Match[str]) -> str:
        if field := by_flag.get(found[0]) or fields.get(found[1]):
            return f"“{field.label}”"
        return f"the command line's {found[0]}" if found[0] in _flags() else found[1] or found[0]

    return re.sub(r"(?<![\w-])--[a-z][a-z-]*|`([^`]*)`", label, text)


def located(message: str, fields: Mapping[str, Field]) -> tuple[str | None, str]:
    """The field that an error is about, if it names one, and the error in the page's words."""
    message = message.removeprefix("request: ")
    place = re.match(r"(?:--)?([a-z_-]+)[\w.\[\]]*: ", message)
    by_name = {field.flag[2:]: field for field in fields.values()} | dict(fields)
    if place and (field := by_name.get(place[1])):
        cause = message[place.end() :].replace("Field required", "this is needed")
        return field.name, f"{field.label}: {in_page_words(cause, fields)}"
    return None, in_page_words(message, fields)


@cache
def _flags() -> set[str]:
    return {field.flag for it in all_operations() for field in fields_of(it).values()}
