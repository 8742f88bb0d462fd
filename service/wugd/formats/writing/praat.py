"""Praat's OTGrammar and PairDistribution text files."""

from dataclasses import replace

from wugd._core import Tableaux
from wugd.errors import InvalidInput
from wugd.formats.praat import OtGrammar
from wugd.formats.writing.delimited import Needs
from wugd.formats.writing.scored import Candidate, Scoring, candidates, exact

_UNRANKED = 100.0
_MOST_MARKS = 32_767


class _Counts(dict[float, str]):
    """Violation counts as text. Praat would silently read 0.5 as 0."""

    def __missing__(self, count: float) -> str:
        if count % 1 or abs(count) > _MOST_MARKS:
            raise InvalidInput(
                f"Praat takes whole numbers of violations, up to {_MOST_MARKS:,}, not {count:g}"
            )
        return self.setdefault(count, str(int(count)))


def write_grammar(tableaux: Tableaux, scoring: Scoring) -> bytes:
    names = tableaux.constraints
    if Needs.of(tableaux).multiplicity or not names:
        raise InvalidInput("Praat needs constraints, and has no place for multiplicity; write CSV")
    weights = [it / scoring.temperature for it in scoring.weights or [_UNRANKED] * len(names)]
    own = scoring.praat or OtGrammar(scoring.framework, {})
    if not own.values:
        own = replace(own, values=dict(zip(names, weights, strict=True)))
    lines = [*_header("OTGrammar 2"), f"<{own.strategy}>", f"{exact(own.leak)} ! leak"]
    lines.append(f"{len(names)} constraints")
    for number, name in enumerate(names, 1):
        value, plasticity = exact(own.values[name]), exact(own.plasticities.get(name, 1))
        lines.append(f"constraint [{number}]: {_quoted(name)} {value} {value} {plasticity}")
    numbers = {name: number for number, name in enumerate(names, 1)}
    lines += ["", f"{len(own.fixed_rankings)} fixed rankings"]
    lines += (f"   {numbers[higher]} {numbers[lower]}" for higher, lower in own.fixed_rankings)
    lines += ["", f"{len(tableaux)} tableaus"]
    counts = _Counts()
    for number, (label, rows) in enumerate(candidates(tableaux), 1):
        if len({row.output for row in rows}) < len({row.parses for row in rows}):
            raise InvalidInput(
                f"input '{label:.60}' lists a candidate twice, which Praat would merge"
            )
        lines.append(f"input [{number}]: {_quoted(label)} {len(rows)}")
        for position, row in enumerate(rows, 1):
            marks = " ".join(map(counts.__getitem__, row.marks))
            lines.append(f"   candidate [{position}]: {_quoted(_label(row))} {marks}")
    return "\n".join([*lines, ""]).encode()


def write_distribution(tableaux: Tableaux) -> bytes:
    # This refuses the labels that a file cannot hold.
    Needs.of(tableaux)
    lists = tableaux.columns()
    sizes = zip(lists["inputs"], lists["outputs_per_input"], strict=True)
    inputs = (label for label, size in sizes for _ in range(size))
    pairs = [
        f"{_quoted(label)} {_quoted(output)} {exact(frequency)}"
        for label, output, frequency in zip(
            inputs, lists["outputs"], lists["frequencies"], strict=True
        )
    ]
    return "\n".join([*_header("PairDistribution"), f"{len(pairs)} pairs", *pairs, ""]).encode()


def _header(kind: str) -> list[str]:
    return ['File type = "ooTextFile"', f'Object class = "{kind}"', ""]


def _label(row: Candidate) -> str:
    return rf"{row.output} \-> {row.parse}" if row.parse else row.output


def _quoted(label: str) -> str:
    return '"{}"'.format(label.replace('"', '""'))
