"""The grammar of `realistic` as one weighted transducer, for pynini's shortest path."""

import re
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

import pynini

from benchmarks.realistic import CHANGED, INSERTED, PLUS, RULES

State = TypeVar("State", bound=Hashable)
Step = tuple[str, str, float, State]
"""An input, an output, a penalty, and the next state."""
_WEIGHTS = {name: weight for name, weight, _, _ in RULES}
_LABELS = {segment: number for number, segment in enumerate(["", *PLUS])}
_IDENTS = {
    name: set(rule[6:-1].split())
    for name, _, (rule, *_), _ in RULES
    if re.fullmatch(r"Ident\[.*\]", rule)
}


def _has(segment: str, values: str) -> bool:
    """No value holds of the word's edge, which is the empty string."""
    return bool(segment) and all(
        (it[1:] in PLUS[segment]) == (it[0] == "+") for it in values.split()
    )


def _penalty(marks: dict[str, object]) -> float:
    return sum(_WEIGHTS[name] for name, is_marked in marks.items() if is_marked)


def _machine(
    start: State, steps: Callable[[State], Iterator[Step[State]]], final: Callable[[State], float]
) -> Any:
    machine, numbers, waiting = pynini.Fst(), {start: 0}, [start]
    machine.set_start(machine.add_state())
    while waiting:
        state = waiting.pop()
        machine.set_final(numbers[state], final(state))
        for source, output, penalty, target in steps(state):
            if target not in numbers:
                numbers[target] = machine.add_state()
                waiting.append(target)
            arc = pynini.Arc(_LABELS[source], _LABELS[output], penalty, numbers[target])
            machine.add_arc(numbers[state], arc)
    return machine


def _markedness() -> Any:
    """A state has the last two segments, the last vowel and the last strident, as far as needed."""

    def steps(state: tuple[str, ...]) -> Iterator[Step[tuple[str, ...]]]:
        earlier, last, vowel, strident = state
        for it in PLUS:
            is_vowel, is_strident = _has(it, "+syl"), _has(it, "+strid")
            differs = {"voice": last, "back": vowel, "ant": strident}
            voice, back, ant = (
                other and (name in PLUS[other] ^ PLUS[it]) for name, other in differs.items()
            )
            is_between = is_vowel and _has(earlier, "+syl")
            marks: dict[str, object] = {
                "Agree": voice and _has(last, "-son") and _has(it, "-son"),
                "NoCoda": _has(last, "-syl") and not is_vowel,
                "CCC": _has(earlier, "-syl") and _has(last, "-syl") and not is_vowel,
                "Hiatus": _has(last, "+syl") and is_vowel,
                "Onset": not last and is_vowel,
                "NasLab": _has(last, "+nasal -lab") and _has(it, "-son +lab"),
                "NasDor": _has(last, "+nasal -dor") and _has(it, "-son +dor"),
                "NT": _has(last, "+nasal") and _has(it, "-son -voice"),
                "VTV": is_between and _has(last, "-son -voice"),
                "VDV": is_between and _has(last, "-son -cont +voice"),
                "TI": _has(last, "-son +cor +ant") and _has(it, "+syl +high -back"),
                "InitialNg": not last and it == "ŋ",
                "SonSeq": _has(last, "-son") and _has(it, "+nasal"),
                "Back": is_vowel and back,
                "Round": is_vowel and _has(vowel, "+round") and _has(it, "+high -round"),
                "Sib": is_strident and ant,
                "FrontRound": _has(it, "+round -back"),
            }
            kind = last and ("a" if _has(last, "+syl") else "t")
            sibilant = ("s" if _has(it, "+ant") else "ʃ") if is_strident else strident
            yield it, it, _penalty(marks), (kind, it, it if is_vowel else vowel, sibilant)

    def final(state: tuple[str, ...]) -> float:
        ends = {"FinalVoice": "-son +voice", "FinalC": "-syl", "Lax": "+syl -tense -low"}
        return _penalty({name: _has(state[1], values) for name, values in ends.items()})

    start: tuple[str, ...] = "", "", "", ""
    return _machine(start, steps, final).optimize()


def _edits(most: int) -> Any:
    """A state has the edits so far, and whether the last output segment changed its voicing."""

    def steps(state: tuple[int, bool]) -> Iterator[Step[tuple[int, bool]]]:
        done, was_revoiced = state
        pairs = [(a, b) for a in PLUS for b in PLUS if PLUS[a] ^ PLUS[b] <= CHANGED]
        for source, output in [*pairs, *((a, "") for a in PLUS), *(("", b) for b in INSERTED)]:
            changed = PLUS[source] ^ PLUS[output] if source and output else set()
            marks: dict[str, object] = {name: changed & own for name, own in _IDENTS.items()}
            marks["IdOnset"], marks["Dep"] = was_revoiced and _has(output, "+syl"), not source
            marks["MaxV" if _has(source, "+syl") else "MaxC"] = not output
            if (edits := done + (source != output)) <= most:
                is_revoiced = "voice" in changed if output else was_revoiced
                yield source, output, _penalty(marks), (edits, is_revoiced)

    return _machine((0, False), steps, lambda _: 0.0)


def compiled(edits: int) -> Callable[[str], str]:
    """What gives a word's best output. The whole grammar is composed once, beforehand."""
    whole = pynini.compose(_edits(edits), _markedness()).arcsort("ilabel")
    symbols = pynini.SymbolTable()
    for segment, label in _LABELS.items():
        symbols.add_symbol(segment or "<eps>", label)

    def best(word: str) -> str:
        candidates = pynini.compose(pynini.accep(" ".join(word), token_type=symbols), whole)
        return str(pynini.shortestpath(candidates).string(symbols)).replace(" ", "")

    return best
