"""The typology of serial footing, beside the times recorded for Lamont's FRedty. In CPU time."""

from functools import partial
from pathlib import Path

import wugd

from benchmarks.timing import cpu_seconds, duration, print_header, print_row

FOOTING = Path(__file__).parents[1] / "tests/generation/cases/peer-serial-feet.toml"
FREDTY_SECONDS = {9: 5.4, 12: 14.0}
"""By the syllables of the longest input."""


def main() -> None:
    grammar = wugd.load_grammar(FOOTING)
    print_header("Syllables", "Languages", "FRedty", "wugd", "Ratio")
    for longest, theirs in FREDTY_SECONDS.items():
        inputs = ["s" * count for count in range(2, longest + 1)]
        find = partial(wugd.typology, grammar=grammar, inputs=inputs)
        ours = cpu_seconds(find, repeats=7)
        times = [duration(theirs), duration(ours), f"{theirs / ours:.0f}×"]
        print_row([f"2 to {longest}", find().count, *times])


if __name__ == "__main__":
    main()
