"""Prints the table. Arguments, if any, name the operations to time."""

import json
import os
import pickle
import subprocess
import sys
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from doors import DOORS, OPERATIONS, Command, Door
from running import WUGD, Server, command

from benchmarks.operations import inputs
from benchmarks.operations.cases import CASES, Case
from benchmarks.operations.upkeep import time_upkeep
from benchmarks.timing import Stopwatch, best_seconds, duration, print_header, print_row


def time_case(case: Case, doors: list[Door], home: Path) -> None:
    small, tenth, large = map(case.request, (case.small, case.large // 10, case.large))
    folder = Path(mkdtemp(dir=home))
    (folder / "requests").write_bytes(pickle.dumps((case.operation, [small, tenth, large])))
    printed = subprocess.check_output([sys.executable, "-m", f"{__package__}.library", folder])
    (at_small, at_tenth, at_large), megabytes, outside = json.loads(printed)
    times = [(at_small, at_large)]
    for door in doors:
        door.stopwatch = stopwatch = Stopwatch()

        def ask(request: dict[str, object], door: Door = door) -> None:
            door.send(OPERATIONS[case.operation], request)

        if not isinstance(door, Command):
            ask(deepcopy(small))
        times.append((stopwatch.best(ask, small), stopwatch.best(ask, large)))
    print_row(
        [
            f"`{case.operation}`",
            case.about.format(f"{case.large:,}"),
            *(f"{duration(small)} / {duration(large)}" for small, large in times),
            f"{megabytes:.0f} MB",
            f"{at_large / at_tenth:.1f}×",
            f"{outside:.0%}",
        ]
    )


def time_start_up(home: Path) -> None:
    (data := home / "small.csv").write_text(inputs.ragged(10))

    def seconds(*words: object) -> float:
        return best_seconds(lambda: subprocess.check_output(list(map(str, words))))

    numpy = seconds(sys.executable, "-c", "import numpy")
    print_header("Command", "Time", 'Against `python -c "import numpy"`')
    for about, words in {
        "`fit`, a small file": ("fit", data, "--sigma", 10),
        "`predict`, a bundled model": ("predict", "hungarian", "hádél"),
        "`predict`, a saved model": ("predict", "turkish-harmony", "kitap"),
    }.items():
        ours = seconds(*WUGD, *words)
        print_row([about, duration(ours), f"{ours / numpy:.1f}×"])


def main() -> None:
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder), log=subprocess.DEVNULL, WUGD_RATE_LIMIT="off") as server,
    ):
        home, os.environ["WUGD_HOME"] = Path(folder), folder
        library, *doors = (door(server, Path(mkdtemp(dir=home))) for door in DOORS.values())
        doors[0].run = command
        library.call("save_model", model="turkish-harmony", text=inputs.TURKISH)
        print_header(
            *("Operation", "Large input", "Library", "Command", "REST", "gRPC"),
            *("Peak memory", "Growth", "Outside the core"),
        )
        for case in CASES:
            if case.operation in (sys.argv[1:] or OPERATIONS):
                time_case(case, doors, home)
        if sys.argv[1:]:
            return
        print()
        upkeep = time_upkeep([library, *doors])
        print()
        time_start_up(home)
    if missing := OPERATIONS.keys() - {case.operation for case in CASES} - upkeep:
        print(f"\nNot timed: {', '.join(sorted(missing))}")


if __name__ == "__main__":
    main()
