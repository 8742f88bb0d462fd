"""How good candidates are, short of winning: harmonic bounding and degrees of acceptability."""

from collections.abc import Iterator
from itertools import chain, repeat
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from wugd import _core
from wugd._core import Tableaux
from wugd.errors import InvalidInput, at
from wugd.frameworks import FrameworkName
from wugd.messages import M, Message, Names, Option, building_many, listing
from wugd.operations.base import Context, operation
from wugd.operations.grammars.evaluate import WithWeights
from wugd.operations.inputs.competing import WithCandidates
from wugd.operations.inputs.data import WithData
from wugd.operations.inputs.labels import output_labels
from wugd.presentation import Analysis, Parts, Table, cells

_LISTED_FOR_BOUNDING = 20_000


class Mapping(Message):
    input: str
    output: str

    def __str__(self) -> str:
        return f"/{self.input}/ → {self.output}"


def parse_labels(tableaux: Tableaux) -> list[tuple[str, str]]:
    """The input and output of each parse. Hidden structure follows, in angle brackets."""
    columns = tableaux.columns()
    heard = chain.from_iterable(map(repeat, output_labels(tableaux), columns["parses_per_output"]))
    return [
        (label, f"{output} ⟨{parse}⟩" if parse else output)
        for (label, output), parse in zip(heard, columns["parses"], strict=True)
    ]


@building_many()
def _listing(result: type[M], candidates: Iterator[object]) -> M:
    return result.model_validate({"candidates": candidates})


class BoundingRequest(WithCandidates):
    pass


class Standing(Mapping):
    bounded: Literal["no", "simply", "collectively"]
    """Whether it loses under every ranking, to one rival or to several between them."""
    bounded_by: list[str]
    wins_in_hg: bool
    """Whether some positive weights make it win."""


class BoundingResult(Analysis):
    candidates: list[Standing]
    warnings: list[str] = []

    def summary(self) -> str:
        bounded = sum(it.bounded != "no" for it in self.candidates)
        return f"Of {cells.plural(self.candidates, 'candidate')}, {bounded:,} are bounded."

    def present(self) -> Parts:
        shown = {"Input": "input", "Candidate": "output", "Bounded": "bounded", "By": "bounded_by"}
        yield Table("Candidates", self.candidates, shown | {"Wins in HG": "wins_in_hg"})


@operation(
    BoundingRequest,
    BoundingResult,
    rpc="TypologyService/Bounding",
    route="POST /v1/bounding",
    command="bounding DATA INPUTS",
    positional="data",
    returns="candidates",
)
def bounding(request: BoundingRequest, context: Context) -> BoundingResult:
    """Say which candidates are harmonically bounded, and by which rivals."""
    tableaux, _, warnings = request.candidates(context, _LISTED_FOR_BOUNDING)
    with at(request.data_name):
        found = _core.harmonic_bounding(tableaux, context.control)
    labels = parse_labels(tableaux)
    rows = (
        {
            "input": label,
            "output": output,
            "bounded": "no" if not rivals else "simply" if len(rivals) == 1 else "collectively",
            "bounded_by": [labels[rival][1] for rival in rivals],
            "wins_in_hg": wins_in_hg,
        }
        for (label, output), (rivals, wins_in_hg) in zip(labels, found, strict=True)
    )
    result = _listing(BoundingResult, rows)
    result.warnings = warnings
    return result


class AcceptabilityRequest(WithWeights):
    framework: FrameworkName = "stochastic-ot"
    """What turns violations into probabilities."""


class Score(Mapping):
    acceptability: float
    """Its mean probability of winning a two-way contest with each rival."""
    standard_error: float
    """At most; 0 where nothing was sampled."""


class AcceptabilityResult(Analysis):
    candidates: list[Score]

    def summary(self) -> str:
        return f"The acceptability of {cells.plural(self.candidates, 'output')}."

    def present(self) -> Parts:
        shown = {"Input": "input", "Output": "output", "Acceptability": "acceptability"}
        yield Table("Candidates", self.candidates, shown | {"SE": "standard_error"})


@operation(
    AcceptabilityRequest,
    AcceptabilityResult,
    rpc="TypologyService/Acceptability",
    route="POST /v1/acceptability",
    command="acceptability DATA",
    positional="data weights",
    returns="candidates",
)
def acceptability(request: AcceptabilityRequest, context: Context) -> AcceptabilityResult:
    """Give Boersma's pairwise acceptability, in Stochastic OT unless told otherwise."""
    tableaux, model = request.load_model(context)
    with at(request.data_name):
        found = model.evaluator(model.temperature).pairwise_acceptability(tableaux, context.control)
    rows = (
        {"input": label, "output": output, "acceptability": score, "standard_error": error}
        for (label, output), (score, error) in zip(output_labels(tableaux), found, strict=True)
    )
    return _listing(AcceptabilityResult, rows)


class Band(Message):
    """The core of a constraint's strictness. In JSON it may be `[low, high]`."""

    low: float
    high: float


def _band(value: object) -> object:
    if isinstance(value, list | tuple) and len(value) == 2:
        return {"low": value[0], "high": value[1]}
    return value


def _named_core(text: str) -> tuple[str, list[str]]:
    name, span = text.rsplit("=", 1)
    low, high = span.split(":")
    return name.strip(), [low, high]


class BandsRequest(WithData):
    cores: Annotated[
        dict[
            str, Annotated[Band, BeforeValidator(_band, json_schema_input_type=Band | list[float])]
        ],
        Option("--core", value="NAME=LOW:HIGH", parse=_named_core),
    ]
    """Each constraint's band, without its fringes."""
    inner_fringe: float = Field(1.0, ge=0)
    """Its width, on each side of every core."""
    outer_fringe: float = Field(1.0, ge=0)
    """The width of the ?? fringe."""


Grade = Literal["perfect", "?", "??", "*"]
_GRADES: dict[int | None, Grade] = {0: "perfect", 1: "?", 2: "??", None: "*"}


class Judgment(Mapping):
    grade: Grade
    """Whether it can win on the cores, needs an inner or an outer fringe, or cannot win."""


class BandsResult(Analysis):
    candidates: list[Judgment]

    def summary(self) -> str:
        return f"Grades for {cells.plural(self.candidates, 'output')}."

    def present(self) -> Parts:
        shown = {"Input": "input", "Output": "output", "Grade": "grade"}
        yield Table("Candidates", self.candidates, shown)


@operation(
    BandsRequest,
    BandsResult,
    rpc="TypologyService/Bands",
    route="POST /v1/bands",
    command="bands DATA",
    positional="data cores",
    returns="candidates",
)
def bands(request: BandsRequest, context: Context) -> BandsResult:
    """Grade each output by Hayes's strictness bands."""
    tableaux, _ = request.load(context)
    names = Names.of(tableaux)
    given = {names.position(name, "cores"): band for name, band in request.cores.items()}
    if missing := [name for k, name in enumerate(names.full) if k not in given]:
        raise InvalidInput(f"cores: there is no band for {listing(missing)}")
    cores = [(given[k].low, given[k].high) for k in sorted(given)]
    fringes = [request.inner_fringe, request.outer_fringe]
    found = _core.fringes_needed(tableaux, cores, fringes, context.control)
    rows = (
        {"input": label, "output": output, "grade": _GRADES[needed]}
        for (label, output), needed in zip(output_labels(tableaux), found, strict=True)
    )
    return _listing(BandsResult, rows)
