"""Trials as tableaux. A forced choice is among the options shown, and no other candidates."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from wugd._core import Control, Tableaux, nested_tableaux
from wugd.errors import InvalidInput
from wugd.experiments.matching import Matcher
from wugd.formats.answers import Options
from wugd.formats.trials import Trial
from wugd.grammar import Grammar
from wugd.messages import Candidate, Tableau
from wugd.models import Model

Choice = tuple[str, Sequence[str]]
"""An input and its options."""
Counts = dict[tuple[str, Options], dict[str, int]]
"""How often each answer was given, by input and sorted options. A typed answer has no options."""

# A grammar with more candidates than this has them in lattices, and takes only whole outputs.
_LISTABLE = 1_000_000


def count(trials: Iterable[Trial]) -> Counts:
    counts: Counts = {}
    for (word, options, choice), times in Counter(trials).items():
        if choice is not None:
            key = word, tuple(sorted({*options}))
            answers = counts.setdefault(key, dict.fromkeys(key[1], 0))
            answers[choice] = answers.get(choice, 0) + times
    return counts


def predictions(
    model: Model, choices: Sequence[Choice], control: Control | None = None
) -> list[list[float]]:
    """The probability of each option."""
    if not choices:
        return []
    evaluated = model.evaluate(tableaux(model.source, choices, control), None, control)
    values = iter(evaluated.probabilities.tolist())
    return [list(islice(values, len(options))) for _, options in choices]


def tableaux(
    source: Grammar | Tableaux, choices: Sequence[Choice], control: Control | None = None
) -> Tableaux:
    """A tableau for each input, with just its options."""
    if isinstance(source, Tableaux):
        return _from_listed(source, choices, control)
    longest = max((len(name) for rivals in source.allomorphs for name in rivals), default=0)
    # Listing all the candidates is dear, and only a short option can be a bare affix.
    short = {
        word: None
        for word, options in choices
        if min(len(option.strip("-")) for option in options) <= max(len(word) - 1, longest)
    }
    if short and (matcher := matcher_for(source, short, control)):
        choices = [
            (word, matcher.whole(word, options) if word in short else options)
            for word, options in choices
        ]
    return source.compiled.tableaux(((), choices), control)


def matcher_for(
    source: Grammar | Tableaux, words: Iterable[str], control: Control | None = None
) -> Matcher | None:
    """None if the candidates cannot be listed. A faulty input is reported later, with its place."""
    if isinstance(source, Grammar) and source.may_need_lattices:
        control = Control(budget=min(_LISTABLE, (control or Control()).budget))
    try:
        return Matcher.of(source, words, control)
    except InvalidInput:
        return None


def _from_listed(source: Tableaux, choices: Sequence[Choice], control: Control | None) -> Tableaux:
    matcher = Matcher.of(source, (word for word, _ in choices), control)
    columns = matcher.tableaux.columns()
    if len(set(columns["multiplicities"])) > 1:
        raise InvalidInput("a model with multiplicities needs a grammar to be used in experiments")
    rows = iter(zip(columns["parses"], matcher.tableaux.violations.tolist(), strict=True))
    parses = [list(islice(rows, size)) for size in columns["parses_per_output"]]
    chosen = [
        Tableau(
            input=word,
            candidates=[
                Candidate(output=option, violations=violations, parse=parse)
                for option in options
                for parse, violations in parses[matcher.require(matcher.numbers[word], option)]
            ],
        )
        for word, options in choices
    ]
    return nested_tableaux(source.constraints, chosen)
