"""Learning phonotactics as the command does, beside the UCLA learner's recorded times."""

import json
import os
import subprocess
import sys
from functools import partial
from time import perf_counter

import wugd

from benchmarks.languages import files
from benchmarks.timing import best_seconds, duration, print_header, print_row

# The gain-based UCLA learner with trigrams, on two cores of an AMD EPYC: constraints and seconds.
UCLA = {"English onsets": (43, 3.0), "Quechua": (41, 113.0), "Shona": (39, 151.0)}


def command(language: str, *options: str) -> tuple[float, float, int, int]:
    """Seconds, CPU seconds, megabytes and constraints, start-up included."""
    words, chart = files(language)
    arguments = ["phonotactics", "learn", words, "--features", chart, "--json", *options]
    start = perf_counter()
    with subprocess.Popen([sys.executable, "-m", "wugd", *arguments], stdout=-1) as process:
        result = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    cpu = usage.ru_utime + usage.ru_stime
    return perf_counter() - start, cpu, usage.ru_maxrss // 1024, len(result["constraints"])


print_header(
    "Words", "Constraints", "Library", "Command", "Its CPU time", "Memory", "UCLA", "UCLA / CPU"
)
for language, (count, peer) in UCLA.items():
    seconds, cpu, memory, found = min(
        command(language, f"--max-constraints={count}") for _ in "123"
    )
    inner = best_seconds(
        partial(wugd.learn_phonotactics, *files(language), max_constraints=count), 3
    )
    times = map(duration, (inner, seconds, cpu))
    print_row([language, found, *times, f"{memory} MB", duration(peer), f"{peer / cpu:.0f}×"])
for language in ("Quechua", "Shona", "Turkish"):
    seconds, cpu, memory, found = command(language)
    print_row(
        [f"{language}, defaults", found, "", *map(duration, (seconds, cpu)), f"{memory} MB", "", ""]
    )

words, chart = files("Shona")
model, forms = wugd.learn_phonotactics(words, chart).model, wugd.read_words(words).inputs
uses = {
    "Score one word, explained": lambda: wugd.score_phonotactics(model, forms[:1], explain=True),
    f"Score {len(forms):,} words": lambda: wugd.score_phonotactics(model, forms),
    "Draw 10,000 words": lambda: wugd.sample_phonotactics(model, 10_000),
}
print()
print_header("With the Shona grammar", "Library")
for name, use in uses.items():
    print_row([name, duration(best_seconds(use))])
