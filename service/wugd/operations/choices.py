"""Which candidate each trial of an experiment chose."""

from functools import cache
from itertools import accumulate, pairwise

from wugd._core import Tableaux
from wugd.errors import InvalidInput
from wugd.formats import Responses
from wugd.formats.headings import fold
from wugd.messages import listing


def chosen_outputs(tableaux: Tableaux, trials: Responses) -> list[int]:
    """A choice is an output, or an affix that only one of its input's outputs has."""
    outputs, ends = tableaux.outputs, accumulate(tableaux.outputs_per_input, initial=0)
    spans: dict[str, range] = {}
    for label, (start, end) in zip(tableaux.inputs, pairwise(ends), strict=True):
        spans.setdefault(label, range(start, end))

    @cache
    def find(item: str, choice: str) -> int | str:
        if item not in spans:
            return f"there is no tableau for '{item:.60}'"
        span = spans[item]
        found = picked_out(outputs[span.start : span.stop], choice)
        return found if isinstance(found, str) else span[found]

    chosen = []
    for line, item, choice in zip(trials.lines, trials.items, trials.outputs or [], strict=True):
        if isinstance(output := find(item, choice), str):
            raise InvalidInput(f"{trials.name}: line {line}: {output}")
        chosen.append(output)
    return chosen


def picked_out(outputs: list[str], choice: str) -> int | str:
    """Which of one input's outputs a choice means, or else why that cannot be told."""
    forms, wanted = list(map(fold, outputs)), fold(choice)
    # A stem may begin as the suffix does, so each edge counts only if it tells outputs apart.
    edges = [
        [k for k, form in enumerate(forms) if has(form, wanted)]
        for has in (str.endswith, str.startswith)
    ]
    for found in (
        [k for k, output in enumerate(outputs) if output == choice],
        [k for k, form in enumerate(forms) if form == wanted],
        list({own[0] for own in edges if len(own) == 1}),
    ):
        if len(found) == 1:
            return found[0]
    candidates = listing([f"'{output:.60}'" for output in outputs], most=5)
    return f"the choice '{choice:.60}' does not pick out one of {candidates}"
