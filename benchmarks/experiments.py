"""Experiments: what a participant's calls cost, and what their responses cost to export and fit.

It calls the library on an SQLite store of its own, so each write includes waiting for the disk.
"""

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import TypeVar

import wugd
from wugd.operations.experiments.participants import Participation

from benchmarks.timing import duration, print_header, print_row

PARTICIPANTS = 400
ADAPTIVE_PARTICIPANTS = 100
TRIALS = 13
ADAPTIVE = f"""
model = "hungarian"
consent = "Yes?"
words.bundled = "hungarian"
adaptive.trials = {TRIALS}
"""

T = TypeVar("T")


def timed(label: str, work: Callable[[], T], calls: int = 1) -> T:
    started, used = perf_counter(), process_time()
    result = work()
    seconds = perf_counter() - started, process_time() - used
    print_row([label, *(duration(whole / calls) for whole in seconds)])
    return result


def join(name: str, count: int) -> list[Participation]:
    return [wugd.join_experiment(name, consent=True) for _ in range(count)]


def answer(everyone: list[Participation]) -> None:
    for own in everyone:
        waiting = list(own.trials)
        while waiting:
            trial = waiting.pop()
            receipt = wugd.respond(own.participant, trial.trial, trial.options[0])
            waiting += [receipt.next] if receipt.next else []


def main(home: Path) -> None:
    (home / "adaptive.toml").write_text(ADAPTIVE)
    wugd.create_experiment("hungarian")
    wugd.create_experiment(home / "adaptive.toml")
    answer(join("hungarian", 1))
    wugd.fit_responses("hungarian")
    print_header("Call", "Time", "CPU")
    count, rest = PARTICIPANTS * TRIALS, PARTICIPANTS - 1
    everyone = timed("Join, with 13 fresh wugs", lambda: join("hungarian", rest), rest)
    timed("Respond", lambda: answer(everyone), rest * TRIALS)
    steered = join("adaptive", ADAPTIVE_PARTICIPANTS)
    timed("Respond, and choose among 1,300 items", lambda: answer(steered), len(steered) * TRIALS)
    timed(f"Show {PARTICIPANTS} participants", lambda: wugd.show_experiment("hungarian"))
    text = timed(f"Export {count:,} responses", lambda: wugd.export_experiment("hungarian"))
    timed("Import them", lambda: wugd.import_responses(wugd.Source(text)))
    timed("Fit them", lambda: wugd.fit_responses("hungarian"))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ["WUGD_HOME"] = folder
        os.environ.pop("WUGD_DATABASE_URL", None)
        main(Path(folder))
