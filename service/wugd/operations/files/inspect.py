"""What a file holds, and how it was read."""

import re
from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import Literal

from wugd import formats
from wugd.errors import InvalidInput, TooLarge, at
from wugd.formats import Reading, Source
from wugd.formats.constraints import Spread, headed_kind
from wugd.formats.table import Unrecognised
from wugd.grammar import Grammar
from wugd.operations.base import Context, operation
from wugd.operations.inputs.data import WithData
from wugd.presentation import Analysis, Facts, Parts, Shown, Table, Text, cells

Kind = Literal["tableaux", "words", "chart", "prior", "weights", "classes", "rankings", "grammar"]


class InspectRequest(WithData):
    kind: Kind | None = None
    """What the file is, where its content does not show it."""
    prior_spread: Spread | None = None
    """What a prior's third column holds, unless its heading says."""


class InspectResult(Analysis):
    kind: Kind
    layout: str | None = None
    sheet: str | None = None
    range: str | None = None
    """The cells that were taken from the sheet."""
    inputs: int | None = None
    """The number of tableaux, or of a word list's rows."""
    candidates: int | None = None
    """With hidden structure, the number of parses."""
    outputs: int | None = None
    """With hidden structure, the number of overt forms."""
    constraints: list[str] = []
    total_frequency: float | None = None
    """The sum of the frequencies as written."""
    weighted_frequency: float | None = None
    """The sum that learners see, where a column of tableau frequencies makes it differ."""
    weights: dict[str, float] = {}
    mu: dict[str, float] = {}
    sigma: dict[str, float] = {}
    """A prior's standard deviations, whatever the file held."""
    classes: dict[str, str] = {}
    rankings: list[str] = []
    """Each as "higher >> lower"."""
    features: list[str] = []
    segments: dict[str, str] = {}
    """Each segment's values, one character per feature."""
    notes: list[str] = []
    """What was assumed or left out."""
    warnings: list[str] = []

    def summary(self) -> str:
        return f"The file's kind is '{self.kind}'."

    def present(self) -> Parts:
        yield Facts(
            {
                "Kind": f"{self.kind} ({self.layout})" if self.layout else self.kind,
                "Sheet": self.sheet,
                "Range": self.range,
                "Inputs": cells.exact(self.inputs),
                "Candidates": cells.exact(self.candidates),
                "Overt forms": cells.exact(self.outputs),
                "Total frequency": cells.exact(self.total_frequency),
                "Scaled by tab.prob": cells.exact(self.weighted_frequency),
            }
        )
        if self.constraints:
            about: dict[str, Mapping[str, object]] = {"weight": self.weights, "mu": self.mu}
            about |= {"sigma": self.sigma, "class": self.classes}
            rows = (
                {"constraint": name} | {key: it.get(name) for key, it in about.items()}
                for name in self.constraints
            )
            shown: Shown = {"Constraint": "constraint", "Weight": ("weight", str)}
            shown |= {"μ": ("mu", str), "σ": ("sigma", str), "Class": "class"}
            yield Table("Constraints", rows, shown)
        if self.segments:
            chart = ({"segment": name, "violations": [*it]} for name, it in self.segments.items())
            values = [(name, ("violations", itemgetter(k))) for k, name in enumerate(self.features)]
            yield Table("Segments", chart, [("Segment", "segment"), *values], spread=self.features)
        for lines in filter(None, (self.rankings, self.notes)):
            yield Text("\n".join(lines), is_verbatim=True)


@operation(
    InspectRequest,
    InspectResult,
    rpc="FileService/Inspect",
    route="POST /v1/inspect",
    command="inspect DATA",
    positional="data grammar",
)
def inspect(request: InspectRequest, context: Context) -> InspectResult:
    """Say what a file holds and how it was read."""
    source = request.source()
    if source is None or request.grammar or request.grammar_text:
        return _tableaux(request.read(context)[0])
    readers: dict[Kind, Callable[[], InspectResult]] = {
        "tableaux": lambda: _tableaux(formats.read(source, context.control, unmarked=True)),
        "words": lambda: _words(source),
        "chart": lambda: _chart(source),
        "prior": lambda: _prior(source, request.prior_spread),
        "weights": lambda: _weights(source),
        "classes": lambda: _classes(source),
        "rankings": lambda: _rankings(source),
        "grammar": lambda: _grammar(source),
    }
    if kind := request.kind or ("prior" if request.prior_spread else None):
        return readers[kind]()
    if _is_grammar(source):
        return _grammar(source)
    shapely: list[Kind] = ["tableaux", "chart", "rankings", "classes"]
    return _first(
        source, [*map(readers.__getitem__, shapely), lambda: readers[headed_kind(source)]()]
    )


def _first(source: Source, readers: list[Callable[[], InspectResult]]) -> InspectResult:
    """What the first reader that can makes of the file, or else the most telling refusal."""
    faults = []
    for reader in readers:
        try:
            return reader()
        except Unrecognised:
            continue
        except TooLarge:
            raise
        except InvalidInput as error:
            faults.append(error)
    if faults:
        raise faults[0]
    raise InvalidInput(
        f"{source.name}: it has no columns of violations under a header such as 'input, output, "
        "frequency, NoCoda, Max'. A word list needs a grammar (--grammar); otherwise say what it "
        "is, with --kind words, prior or weights"
    )


def _is_grammar(source: Source) -> bool:
    with at(source.name):
        return not source.is_workbook and bool(
            re.search(rb"(^|[\r\n])wugd *=", source.utf8[:65536])
        )


def _tableaux(reading: Reading) -> InspectResult:
    tableaux, written = reading.tableaux, reading.written_frequency
    outputs = len(tableaux.outputs)
    return InspectResult(
        kind="tableaux",
        layout=reading.layout,
        sheet=reading.sheet,
        range=reading.range,
        inputs=len(tableaux),
        candidates=tableaux.candidate_count,
        outputs=outputs if outputs < tableaux.candidate_count else None,
        constraints=tableaux.constraints,
        total_frequency=tableaux.total_frequency if written is None else written,
        weighted_frequency=None if written is None else tableaux.total_frequency,
        weights=reading.weights,
        rankings=_chains(reading.fixed_rankings),
        notes=[*reading.notes, *(reading.praat.notes if reading.praat else [])],
    )


def _words(source: Source) -> InspectResult:
    words = formats.read_words(source)
    total = sum(words.frequencies) if words.frequencies else None
    return InspectResult(kind="words", inputs=len(words.inputs), total_frequency=total)


def _chart(source: Source) -> InspectResult:
    chart = formats.read_chart(source)
    return InspectResult(
        kind="chart",
        features=chart.features,
        segments=chart.segments,
        notes=chart.notes,
        warnings=chart.warnings,
    )


def _prior(source: Source, spread: Spread | None) -> InspectResult:
    prior = formats.read_prior(source, spread)
    return InspectResult(kind="prior", constraints=list(prior.mu), mu=prior.mu, sigma=prior.sigma)


def _weights(source: Source) -> InspectResult:
    weights = formats.read_weights(source)
    return InspectResult(kind="weights", constraints=list(weights), weights=weights)


def _classes(source: Source) -> InspectResult:
    classes = formats.read_classes(source)
    return InspectResult(kind="classes", constraints=list(classes), classes=classes)


def _rankings(source: Source) -> InspectResult:
    return InspectResult(kind="rankings", rankings=_chains(formats.read_rankings(source)))


def _chains(pairs: list[tuple[str, str]]) -> list[str]:
    return [f"{higher} >> {lower}" for higher, lower in pairs]


def _grammar(source: Source) -> InspectResult:
    grammar = Grammar(source.text(), source.name).checked()
    return InspectResult(
        kind="grammar",
        constraints=grammar.constraints,
        weights=grammar.weights,
        warnings=grammar.warnings,
    )
