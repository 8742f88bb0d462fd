"""Winners and contenders on lattices: beside pynini, on a whole lexicon, and in a typology.

Times are CPU time, over all threads. The comparison needs `uv pip install pynini`.
"""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import wugd

from benchmarks import realistic
from benchmarks.timing import cpu_seconds, duration, peak_megabytes, print_header, print_row

WORDS = 5000
FOMA_SECONDS = 5.2
"""As recorded for foma 0.10 on this typology, over all 720 rankings."""
SYLLABLES = """
wugd = 1
ipa = "t a"
inputs = "a t ta at aa tt tat ata ttatt tatata tattat"
ranking = "Max, Dep, Onset, NoCoda, *ComplexOnset, *ComplexCoda"

[gen]
insert = "t a"
delete = "[]"
edits = 3
syllables = true
heard = "syllables"
"""


def model(edits: int, framework: str) -> wugd.Model:
    return wugd.Model.of_grammar(wugd.Grammar(realistic.grammar(edits, framework)))


def winners(grammar: wugd.Model, words: list[str]) -> list[list[str]]:
    found = wugd.predict(grammar, words).predictions
    return [[outcome.output for outcome in it.candidates] for it in found]


def each(best: Callable[[str], str], words: list[str]) -> list[str]:
    return list(map(best, words))


def errors(data: wugd.Source, teacher: wugd.Model) -> dict[str, float]:
    return wugd.fit(data, grammar=teacher.source, sigma=10).standard_errors


def beside_pynini() -> None:
    from benchmarks import transducer

    words = realistic.words(500)
    print_header("Edits", "wugd, a word", "pynini, a word", "Ratio")
    for edits in 2, 3:
        best, grammar = transducer.compiled(edits), model(edits, "hg")
        pairs = zip(map(best, words), winners(grammar, words), strict=True)
        assert all(theirs in ours for theirs, ours in pairs)
        ours = cpu_seconds(partial(winners, grammar, words)) / len(words)
        theirs = cpu_seconds(partial(each, best, words)) / len(words)
        print_row([edits, duration(ours), duration(theirs), f"{theirs / ours:.1f}×"])


def on_lexicon(task: str) -> None:
    """`task` is an operation and its framework or algorithm."""
    (operation, kind), words = task.split(), realistic.words(WORDS)
    work: Callable[[], object]
    if operation == "predict":
        work = partial(wugd.predict, model(2, kind), words, top=1 if kind == "maxent" else None)
    elif operation == "fit":
        teacher = model(2, kind)
        rows = (f"{it.input}\t{it.outputs[0]}\n" for it in wugd.sample(teacher, words).samples)
        work = partial(errors, wugd.Source("input\toutput\n" + "".join(rows)), teacher)
    else:
        teacher = model(2, "hg" if kind == "hg" else "ot")
        rows = (f"{a}\t{b[0]}\n" for a, b in zip(words, winners(teacher, words), strict=True))
        data = wugd.Source("input\toutput\n" + "".join(rows))
        setting = {"algorithm" if operation == "rank" else "framework": kind}
        work = partial(getattr(wugd, operation), data, grammar=teacher.source, **setting)
    print_row([task, duration(cpu_seconds(work, 1)), f"{peak_megabytes():.0f} MB"])


def small_cases() -> None:
    grammar = wugd.Grammar(SYLLABLES)
    typology = partial(wugd.typology, grammar, merge_ties=True)
    seconds = cpu_seconds(typology, 10)
    print(f"\nSyllable typology: {typology().count} languages in {duration(seconds)}, ", end="")
    print(f"{FOMA_SECONDS / seconds:.0f} times as fast as foma's recorded time.\n")
    ranking = "Onset >> *ComplexOnset >> *ComplexCoda >> Max >> NoCoda >> Dep"
    ranked = wugd.Model.of_ranking(grammar, ranking)
    print_header("Segments", "The winner, with syllables and three edits")
    for length in 20, 40, 80:
        word = "attaa" + ("ta" * length)[: length - 5]
        print_row([length, duration(cpu_seconds(partial(winners, ranked, [word]), 10))])


def main() -> None:
    if find_spec("pynini"):
        beside_pynini()
    small_cases()
    print()
    print_header(f"{WORDS:,} words, 2 edits", "Time", "Peak memory")
    predicting = [f"predict {it}" for it in ("hg", "ot", "stochastic-ot", "noisy-hg", "maxent")]
    for task in *predicting, "rank rcd", "rank hg", "learn stochastic-ot", "fit maxent":
        subprocess.run([sys.executable, "-m", "benchmarks.contenders", task], check=True)


if __name__ == "__main__":
    on_lexicon(sys.argv[1]) if sys.argv[1:] else main()
