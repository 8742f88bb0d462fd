"""From the text of a command's option, or of a form's field, to the request's value."""

import re
from typing import Any

from wugd.errors import InvalidInput
from wugd.library.opening import is_file
from wugd.operations.parameters import Parameter


def flags(parameter: Parameter) -> list[str]:
    flag = f"--{parameter.name.replace('_', '-')}"
    if parameter.kind == "flag" and parameter.default is not False:
        flag = f"{flag}/--no-{flag[2:]}"
    return (parameter.option.flags or flag).split()


def has_commas(parameter: Parameter) -> bool:
    """Whether it is a list that is typed as one word."""
    option, is_numeric = parameter.option, parameter.kind in ("integer", "number")
    return parameter.shape == "list" and not option.parse and (is_numeric or "," in option.value)


def is_repeated(parameter: Parameter) -> bool:
    is_whole = has_commas(parameter) or parameter.option.value == "FILE"
    return parameter.kind == "values" or (parameter.shape != "one" and not is_whole)


def parsed(parameter: Parameter, given: Any, may_be_path: bool = True) -> object:
    """Files are left for the library to open, and all checking for the request."""
    if given is None or given == []:
        return None
    flag, option = flags(parameter)[0], parameter.option
    if parameter.kind == "values" and parameter.name == "weights":
        return given[0] if may_be_path and _is_path(given) else _weights(given)
    if parameter.kind == "values":
        return constraint_values(flag, given)
    if has_commas(parameter):
        return given.split(",")
    # Classes may also be given as a file.
    is_mapping = parameter.shape == "mapping" and "FILE" not in option.value
    if not (option.parse or is_mapping):
        return given
    items: list[Any] = []
    for text in given:
        try:
            items.append((option.parse or _pair)(text))
        except ValueError:
            shape = option.value or "NAME=VALUE"
            raise InvalidInput(f"{flag}: write '{text:.60}' as {shape}") from None
    return dict(items) if is_mapping else items


def _pair(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


def _is_path(given: list[str]) -> bool:
    """Numbers come with = or alone; a name with an ending is a path, even if nothing is there."""
    text = given[0] if len(given) == 1 else ""
    return bool(re.fullmatch(r"[^=]+\.[a-zA-Z]{2,}", text)) or is_file(text)


def _weights(given: list[str]) -> dict[str, object] | None:
    values = constraint_values("--weights", given)
    if values and "default" in values and not values["by_name"]:
        # A lone number is a list of one, which is an error if there are more constraints.
        return {"in_order": [values["default"]]}
    return values


def constraint_values(option: str, given: list[str] | None) -> dict[str, object] | None:
    """One number for all constraints, a list with one each, or NAME=X, in any mixture."""
    if not given:
        return None
    by_name: dict[str, float] = {}
    values: dict[str, object] = {"by_name": by_name}
    for text in given:
        if "=" in text:
            by_name |= _named(option, text)
        elif len(values) > 1:
            raise InvalidInput(f"{option} is given twice; write a list as X,X or names as NAME=X")
        else:
            numbers = [_number(option, item) for item in text.split(",")]
            values |= {"default": numbers[0]} if len(numbers) == 1 else {"in_order": numbers}
    return values


def _named(option: str, text: str) -> dict[str, float]:
    # Names may hold commas and equals signs, so a pair ends only at a comma after a number.
    pairs = re.findall(r"(.+?=[-+.\deE ]+(?=,)|.+$),?", text)
    splits = [pair.rpartition("=") for pair in pairs]
    if not all(name for name, _, _ in splits):
        raise InvalidInput(f"{option}: write '{text}' as NAME=X,NAME=X, with decimal points")
    return {name.strip(): _number(option, value) for name, _, value in splits}


def _number(option: str, text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        raise InvalidInput(f"{option}: '{text}' is not a number") from None
