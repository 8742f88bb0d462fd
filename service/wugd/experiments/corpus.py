"""A file of responses as a word list for a grammar."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from wugd._core import Control
from wugd.errors import InvalidInput
from wugd.experiments.choices import matcher_for
from wugd.experiments.matching import Matcher, allomorph_named
from wugd.formats import Responses, WordList
from wugd.formats.answers import Options
from wugd.grammar import Corpus, Grammar
from wugd.messages import building_many, listing


def without_unmatched_answers(rows: Responses, matcher: Matcher) -> Responses:
    """Without the typed answers that are no candidate of their input."""
    if not rows.options or all(rows.options):
        return rows
    trials = list(zip(rows.items, rows.options, rows.outputs or [], strict=True))
    unmatched = {
        (word, options, answer)
        for word, options, answer in set(trials)
        if not options and word in matcher.numbers and matcher.form(word, answer, True) is None
    }
    notes = _unmatched_notes(Counter(trial[2] for trial in trials if trial in unmatched))
    return replace(rows.keeping([it not in unmatched for it in trials]), notes=rows.notes + notes)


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
    rows = without_unmatched_answers(rows, matcher) if matcher else rows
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
    notes = rows.notes + (ungenerated_option_notes(offered, matcher) if matcher else [])
    return Corpus(grammar, listed, own_candidates or bool(offered)), notes


def ungenerated_option_notes(offered: Mapping[str, Sequence[str]], matcher: Matcher) -> list[str]:
    ungenerated = [
        f"{form!r:.40}"
        for word, forms in offered.items()
        for form in sorted({*forms}.difference(matcher.candidates(word)))
    ]
    note = "Options that the grammar does not generate, evaluated as they were shown"
    return (
        [f"{note}: {len(ungenerated):,} ({listing(ungenerated, most=4)})."] if ungenerated else []
    )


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


def _unmatched_notes(unmatched: Counter[str]) -> list[str]:
    commonest = listing([f"{answer!r:.40}" for answer, _ in unmatched.most_common()], most=10)
    note = f"Answers that are no candidate, left out: {unmatched.total():,} ({commonest})."
    return [note] if unmatched else []
