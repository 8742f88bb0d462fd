"""The results of programs for experiments that are no plain table, made into one."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, pairwise
from urllib.parse import unquote

from wugd.formats.headings import ROLE_OF, fold

Lines = list[tuple[int, list[str]]]

_IBEX_COLUMN = re.compile(r"#\s*(?:Col\. )?(\d{1,3})[.:] (.+?)\.?")
_IBEX_LINE = re.compile(r"# Line \d+:")
_IBEX_STARTS = (b"# 1. Results reception time", b"1. Time results were", b"1: Time results were")
# A question's timing, and the order in which its options were displayed.
_NO_ANSWER = re.compile(r"_(DO|(FIRST|LAST)[_ ]CLICK|PAGE[_ ]SUBMIT|CLICK[_ ]COUNT)", re.IGNORECASE)
_NO_PARTICIPANT = {"1", "2", "8", "Survey Preview", "Survey Test", "Spam"}


def is_ibex(start: bytes) -> bool:
    return any(sign in start for sign in _IBEX_STARTS)


def ibex_rows(lines: Lines) -> Lines:
    """PCIbex names its columns in comments, anew wherever they change, and escapes its commas."""
    formats: list[list[str]] = [[]]
    turns, rows, headings = None, [], {"participant": None}
    for number, cells in lines:
        if column := _IBEX_COLUMN.fullmatch(line := cells[0]):
            formats = formats if turns is None else formats[-1:]
            formats[-1], turns = [*formats[-1][: int(column[1]) - 1], column[2]], None
        elif _IBEX_LINE.match(line):
            formats, turns = [*formats, []] if line[7] != "1" else [[]], None
        elif len(cells) > 1 and not line.startswith("#"):
            turns = turns or cycle(formats)
            row = dict(zip(next(turns), map(unquote, cells), strict=False))
            headings |= dict.fromkeys(row)
            # A class shares an address, and two people may finish in the same second.
            hashed = next((cell[:8] for name, cell in row.items() if name.startswith("MD5")), "")
            rows.append((number, {"participant": f"{cells[0]} {hashed}".strip()} | row))
    if any(ROLE_OF.get(fold(name)) == "participant" for name in list(headings)[1:]):
        headings = dict.fromkeys(name for name in headings if name != "participant")
    return [(1, list(headings)), *((n, [row.get(k, "") for k in headings]) for n, row in rows)]


def qualtrics_start(first: list[list[str]]) -> int | None:
    """The first of Qualtrics's header rows. Two of them name the column of responses' ids."""
    has_id = ["responseid" in map(fold, cells) for cells in first[:5]]
    return next((k for k, pair in enumerate(pairwise(has_id)) if all(pair)), None)


def qualtrics_rows(rows: list[list[str]]) -> Iterator[list[str]]:
    """A row for each answer, where Qualtrics has one for each person. Under its headings stand
    the questions' texts and, except in a workbook, their ids."""
    names, texts, *body = rows
    place = {fold(name): k for k, name in enumerate(names)}
    ids = body.pop(0) if body and "ImportId" in "".join(body[0]) else names
    questions = [k for k, it in enumerate(ids[: len(texts)]) if re.search(r"(?i)Q(ID)?\d", it)]
    asked = [k for k in questions if not _NO_ANSWER.search(ids[k])]
    # Embedded data follow the questions. Before them are names and addresses.
    others = [k for k in range(max(questions, default=0) + 1, len(names)) if k not in questions]
    others += [place["finished"]] if "finished" in place else []
    words = dict(zip(asked, _words_in([texts[k] for k in asked]), strict=True))
    yield ["ResponseId", "question", "input", "answer", *(names[k] for k in others)]
    for cells in body:
        row = cells + [""] * (len(names) - len(cells))
        if "status" not in place or row[place["status"]] not in _NO_PARTICIPANT:
            who, more = row[place["responseid"]], [row[k] for k in others]
            # A blank was not displayed, and −99 was seen but not answered.
            for k in filter(row.__getitem__, asked):
                yield [who, names[k], words[k], "" if row[k] == "-99" else row[k], *more]


def _words_in(texts: list[str]) -> list[str]:
    """What is each question's own, without the wording that it shares with others. Where that is
    still a sentence, the question is about something else."""
    split = [[word.strip("\"'“”‘’.,:?!") for word in text.split()] for text in texts]
    shared = Counter(word for words in split for word in set(words))
    found = []
    for words in split:
        is_segments = all(len(word) < 4 for word in words) and "-" not in words
        if not is_segments and len(words) > 1:
            rarest = min(map(shared.__getitem__, words))
            words = [word for word in words if shared[word] == rarest and word != "-"]
        found.append(" ".join(words) if is_segments or len(words) == 1 else "")
    return found
