"""Trials as tableaux. A forced choice is among the options shown, and no other candidates."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from wugd._core import Control, Tableaux, nested_tableaux
from wugd.errors import InvalidInput
from wugd.experiments.matching import Matcher, allomorph_named
from wugd.formats import Responses, WordList
from wugd.formats.answers import Options
from wugd.formats.trials import Trial
from wugd.grammar import Corpus, Grammar
from wugd.messages import Candidate, Tableau, building_many, listing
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


def without_strays(rows: Responses, matcher: Matcher) -> Responses:
    """Without the typed answers that are no candidate of their input."""
    if not rows.options or all(rows.options):
        return rows
    trials = list(zip(rows.items, rows.options, rows.outputs or [], strict=True))
    strays = {
        (word, options, answer)
        for word, options, answer in set(trials)
        if not options and word in matcher.numbers and matcher.form(word, answer, True) is None
    }
    notes = _on_strays(Counter(trial[2] for trial in trials if trial in strays))
    return replace(rows.keeping([it not in strays for it in trials]), notes=rows.notes + notes)


@building_many()
def corpus_of(
    grammar: Grammar, words: WordList, own_candidates: bool, control: Control | None
) -> tuple[Corpus, list[str]]:
    """A word list with its notes. If it lists choices, they become whole outputs."""
    rows = words.trials
    if rows is None and words.outputs and allomorph_named(grammar, words.outputs[0]):
        columns = words.lines, words.inputs, words.outputs, None, words.frequencies
        rows = Responses(words.name, *columns, None, "output", words.notes)
    if rows is None:
        return Corpus(grammar, words, own_candidates), words.notes
    matcher = matcher_for(grammar, rows.items, control)
    rows = without_strays(rows, matcher) if matcher else rows
    shown = rows.options or [()] * len(rows.items)
    trials = list(zip(rows.items, shown, rows.outputs or [], strict=True))
    meant, offered = _meant(trials, matcher, own_candidates)
    inputs, outputs = list(rows.items), list(map(meant.__getitem__, trials))
    lines, frequencies = list(rows.lines), list(rows.counts or [1.0] * len(inputs))
    if offered:
        # The options come first, so that their order is not that of the answers.
        line_of = dict(zip(inputs[::-1], lines[::-1], strict=True))
        inputs[:0] = [word for word, forms in offered.items() for _ in forms]
        outputs[:0] = [form for forms in offered.values() for form in forms]
        lines[:0] = [line_of[word] for word, forms in offered.items() for _ in forms]
        frequencies[:0] = [0.0] * (len(inputs) - len(frequencies))
    listed = WordList(words.name, lines, inputs, outputs, frequencies)
    notes = rows.notes + (on_foreign(offered, matcher) if matcher else [])
    return Corpus(grammar, listed, own_candidates or bool(offered)), notes


def on_foreign(offered: Mapping[str, Sequence[str]], matcher: Matcher) -> list[str]:
    foreign = [
        f"{form!r:.40}"
        for word, forms in offered.items()
        for form in sorted({*forms}.difference(matcher.candidates(word)))
    ]
    note = "Options that the grammar does not generate, evaluated as they were shown"
    return [f"{note}: {len(foreign):,} ({listing(foreign, most=4)})."] if foreign else []


def _meant(
    trials: Sequence[tuple[str, Options, str]], matcher: Matcher | None, is_strict: bool
) -> tuple[Mapping[tuple[str, Options, str], str], Mapping[str, Sequence[str]]]:
    """Each trial's output; and each input's options, unless all its candidates were offered."""
    meant, offered = {}, dict[str, list[str]]()

    def everything(word: str) -> list[str]:
        return sorted(matcher.candidates(word)) if matcher else []

    @cache
    def whole(word: str, options: Options) -> Sequence[str]:
        forms = matcher.whole(word, options) if matcher else options
        own = sorted({*forms}) or everything(word)
        if offered.setdefault(word, own) != own:
            raise InvalidInput(
                f"'{word:.60}' was offered with different options in different trials; only "
                "`experiment fit` keeps those apart"
            )
        return forms

    for trial in dict.fromkeys(trials):
        word, options, answer = trial
        if forms := whole(word, options):
            meant[trial] = forms[options.index(answer)]
        else:
            found = matcher.form(word, answer, is_strict) if matcher else None
            meant[trial] = answer if found is None else found
    if all(own == everything(word) for word, own in offered.items()):
        return meant, {}
    if not all(offered.values()):
        raise InvalidInput(
            "typed answers beside forced choices need inputs whose candidates can all be listed"
        )
    return meant, offered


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


def _on_strays(strays: Counter[str]) -> list[str]:
    commonest = listing([f"{answer!r:.40}" for answer, _ in strays.most_common()], most=10)
    note = f"Answers that are no candidate, left out: {strays.total():,} ({commonest})."
    return [note] if strays else []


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
