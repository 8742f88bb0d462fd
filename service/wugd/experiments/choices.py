"""Trials as tableaux. A forced choice is among the options shown, and no other candidates."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from wugd._core import Control, Tableaux
from wugd.columns import Columns
from wugd.errors import InvalidInput
from wugd.formats.jspsych import matching
from wugd.grammar import Grammar
from wugd.messages import Candidate, Tableau, listing
from wugd.models import Model
from wugd.tableaux import from_messages

Choice = tuple[str, Sequence[str]]
"""An input and its options."""
Counts = dict[tuple[str, tuple[str, ...]], Counter[str]]
"""How often each answer was given, by input and sorted options. A typed answer has no options."""


def count(answers: Iterable[tuple[str, Sequence[str], str]]) -> Counts:
    """From each answer's input, options and choice."""
    counts: Counts = {}
    for word, options, choice in answers:
        counts.setdefault((word, tuple(sorted({*options}))), Counter())[choice] += 1
    return counts


def candidates(
    source: Grammar | Tableaux, inputs: Sequence[str], control: Control | None = None
) -> list[list[str]]:
    """All the outputs of each input."""
    return _by_input(_all_tableaux(source, inputs, control).columns())


def _by_input(columns: Columns) -> list[list[str]]:
    outputs = iter(columns["outputs"])
    return [list(islice(outputs, size)) for size in columns["outputs_per_input"]]


def predictions(
    model: Model, choices: Sequence[Choice], control: Control | None = None
) -> list[list[float]]:
    """The probability of each option."""
    if not choices:
        return []
    unobserved = [(word, dict.fromkeys(options, 0.0)) for word, options in choices]
    evaluated = model.evaluate(tableaux(model.source, unobserved, control), None, control)
    values = iter(evaluated.probabilities.tolist())
    return [list(islice(values, len(options))) for _, options in choices]


def observed(
    source: Grammar | Tableaux, counts: Counts, control: Control | None = None
) -> tuple[Tableaux, Counter[str]]:
    """The answers as data to fit, and those typed answers that are no candidate of their input."""
    forced = [
        (word, {option: answers[option] for option in options})
        for (word, options), answers in counts.items()
        if options
    ]
    typed = {word: answers for (word, options), answers in counts.items() if not options}
    strays = Counter[str]()
    if not typed:
        return tableaux(source, forced, control), strays
    columns = _all_tableaux(source, list(typed), control).columns()
    columns["frequencies"] = []
    for (word, answers), outputs in zip(typed.items(), _by_input(columns), strict=True):
        frequencies = dict.fromkeys(outputs, 0.0)
        for answer, times in answers.items():
            if (meant := matching(answer, word, outputs)) is None:
                strays[answer] += times
            else:
                frequencies[meant] += times
        columns["frequencies"] += frequencies.values()
    found = Tableaux(columns)
    return tableaux(source, forced, control).followed_by(found) if forced else found, strays


def tableaux(
    source: Grammar | Tableaux,
    rows: Sequence[tuple[str, Mapping[str, float]]],
    control: Control | None = None,
) -> Tableaux:
    """A tableau for each input, with just these options and their frequencies."""
    if isinstance(source, Tableaux):
        return _from_listed(source, rows, control)
    forms = [(word, _whole_forms(source, word, list(options), control)) for word, options in rows]
    columns = source.compiled.tableaux(((), forms), control).columns()
    columns["frequencies"] = [times for _, options in rows for times in options.values()]
    return Tableaux(columns)


def _all_tableaux(
    source: Grammar | Tableaux, inputs: Sequence[str], control: Control | None
) -> Tableaux:
    if isinstance(source, Tableaux):
        return source.select(inputs, control)
    return source.tableaux(inputs, (), control)


def _whole_forms(
    grammar: Grammar, word: str, options: list[str], control: Control | None
) -> list[str]:
    """Options that are bare allomorphs, such as -nak and -nek, stand for the affixed words."""
    bare = {option.strip("-") for option in options}
    if not any(bare <= set(forms) for forms in grammar.allomorphs):
        return options
    (outputs,) = candidates(grammar, [word], control)
    return [_candidate(option, word, outputs) for option in options]


def _candidate(option: str, word: str, outputs: list[str]) -> str:
    if (found := matching(option, word, outputs)) is None:
        raise InvalidInput(
            f"'{option:.60}' is not a candidate of '{word:.60}', which has {listing(outputs)}"
        )
    return found


def _from_listed(
    source: Tableaux, rows: Sequence[tuple[str, Mapping[str, float]]], control: Control | None
) -> Tableaux:
    whole = source.select([word for word, _ in rows], control)
    columns, marks = whole.columns(), whole.violations.tolist()
    if len(set(columns["multiplicities"])) > 1:
        raise InvalidInput("a model with multiplicities needs a grammar to be used in experiments")
    parses = iter(zip(columns["parses"], marks, strict=True))
    outputs = iter(zip(columns["outputs"], columns["parses_per_output"], strict=True))
    chosen = []
    for (word, options), size in zip(rows, columns["outputs_per_input"], strict=True):
        listed = {output: list(islice(parses, n)) for output, n in islice(outputs, size)}
        kept = [
            Candidate(output=option, violations=violations, frequency=times, parse=parse)
            for option, times in options.items()
            for parse, violations in listed[_candidate(option, word, list(listed))]
        ]
        chosen.append(Tableau(input=word, candidates=kept))
    return from_messages(source.constraints, chosen)
