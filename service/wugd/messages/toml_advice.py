"""The commonest slips in typing TOML, each with what to write in its place."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from wugd.errors import InvalidInput

# Only after a parser's complaint is a line searched for these.
_COMPLAINT = re.compile(r"expected `|^invalid |^unclosed |^missing |straight quotes|needs quotes")
_PLACE = re.compile(r"line (\d+), column \d+: (.*)")
_STRING_OR_COMMENT = re.compile(r"""("(?:[^"\\]|\\.)*+"|'[^']*+')|#.*""")
_SLIPS = [
    (r"[“”„«»‘’]", 'type straight quotes, as "a b", in place of curly ones'),
    (r"(?<==) *+(-?\d++),(\d++)", r"write \1.\2, with a point before the decimals"),
    (r"(?<==) *+(-?)\.(\d++)", r"write \g<1>0.\2, with a digit before the point"),
    (r"(?<==) *+(-?\d++)\.(?!\d)", r"write \1 or \1.0"),
    (r"(?<==) *+[−–]([\d.]++)", r"write -\1, with the keyboard's hyphen"),
    (r"^ *+([\w-]++(?: ++[\w-]++)++)(?= *=)", r'a name with a space needs quotes: write "\1"'),
    (r'"[^"]*+$', 'this text has no closing quote; add " at its end'),
]
_LONGEST_LINE = 2000


@contextmanager
def advising(text: str) -> Iterator[None]:
    """Rewords the parser's `line N, column M: cause`, if the cause is one of these slips."""
    try:
        yield
    except InvalidInput as error:
        raise type(error)(_advised(str(error), text)) from None


def _advised(message: str, text: str) -> str:
    if not (place := _PLACE.search(message)) or not _COMPLAINT.search(place[2]):
        return message
    lines = list(enumerate(text.split("\n")[: int(place[1])], 1))
    # What is left open on one line is noticed only on the next.
    for number, line in [it for it in lines if it[1].strip()[:1] not in ("", "#")][-2:]:
        line = line.rstrip()
        if len(line) <= _LONGEST_LINE and '"""' not in line and (slip := _slip(line)):
            start, end, advice = slip
            if number == int(place[1]) or "closing" in advice:
                under = " " * start + "^" * (end - start)
                where = f"{message[: place.start()]}line {number}, column {start + 1}"
                return f"{where}: {advice}\n  {line}\n  {under}"
    return message


def _slip(line: str) -> tuple[int, int, str] | None:
    code = _STRING_OR_COMMENT.sub(lambda it: "\0" * len(it[0]) if it[1] else "", line).rstrip()
    for pattern, advice in _SLIPS:
        if found := re.search(pattern, code):
            return found.end() - len(found[0].lstrip()), found.end(), found.expand(advice)
    if code.count("{") > code.count("}") and not code.endswith((",", "{", "[")):
        # A quote that was not closed may have taken in the brace.
        cause = "quote or brace" if line.endswith("}") else "brace"
        start = code.index("{")
        return start, start + 1, f"a closing {cause} is missing; end this line with }}"
    return None
