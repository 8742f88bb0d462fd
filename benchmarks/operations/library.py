"""One case through the library, in a process whose memory and profile are its own."""

import cProfile
import json
import pickle
import pstats
import sys
from copy import deepcopy
from pathlib import Path
from typing import Any

from wugd import _core

from benchmarks.timing import Stopwatch, peak_megabytes


def _profile_constructors() -> None:
    """The profiler sees the core's functions and methods, but not a call of one of its classes."""

    def stand_in(real: type) -> type:
        class Forwarding(type):
            def __call__(cls, *arguments: Any, **named: Any) -> Any:
                return real(*arguments, **named)

            def __getattr__(cls, name: str) -> Any:
                return getattr(real, name)

            def __instancecheck__(cls, instance: Any) -> bool:
                return isinstance(instance, real)

        return Forwarding(real.__name__, (), {})

    for name, value in list(vars(_core).items()):
        if isinstance(value, type):
            setattr(_core, name, stand_in(value))


def _seconds_in_core(profile: cProfile.Profile) -> float:
    rows = pstats.Stats(profile).stats.items()
    return sum(row[2] for (file, _, name), row in rows if "wugd._core" in name or file == __file__)


def main() -> None:
    folder = Path(sys.argv[1])
    operation, requests = pickle.loads((folder / "requests").read_bytes())
    _profile_constructors()
    from doors import OPERATIONS, Library

    door = Library(None, folder)
    door.stopwatch = stopwatch = Stopwatch()

    def ask(request: dict[str, Any]) -> None:
        door.send(OPERATIONS[operation], request)

    ask(deepcopy(requests[0]))
    before = peak_megabytes()
    seconds = [stopwatch.best(ask, request) for request in requests]
    memory = peak_megabytes() - before
    door.stopwatch = profile = cProfile.Profile()
    ask(requests[-1])
    outside = max(0.0, 1 - _seconds_in_core(profile) / seconds[-1])
    print(json.dumps([seconds, memory, outside]))


if __name__ == "__main__":
    main()
