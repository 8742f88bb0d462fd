"""Rankings, and Harmonic Grammar weights, from all the data at once."""

from collections import Counter
from functools import partial
from itertools import compress
from typing import Annotated, Literal

from pydantic import Field

from wugd import _core, plots
from wugd._core import Tableaux
from wugd.errors import InvalidInput, at
from wugd.frameworks import Framework, Rankings, Seed, positions
from wugd.grammar import LISTED_FOR_LEARNERS, Purpose
from wugd.messages import Encoded, Message, Names, Option, Prediction, listing
from wugd.models import Model
from wugd.operations.base import Context, operation
from wugd.operations.grammars.models import Saving
from wugd.operations.grammars.predict import with_predictions
from wugd.operations.inputs.classes import Classes
from wugd.operations.inputs.data import WithData
from wugd.operations.learned import Learned
from wugd.presentation import Facts, Parts, Pictures, Shown, Table, cells
from wugd.presentation.grammars import grammar_picture, prediction_table, strata_table, weight_table
from wugd.presentation.hasse import Hasse

Algorithm = Literal["rcd", "bcd", "lfcd", "edcd", "hg", "bayesian", "strata"]
WITHOUT_ARGUMENTS = ("hg", "bayesian", "strata")
"""The algorithms that give no ranking arguments, and so no diagram."""


class RankSettings(Classes):
    algorithm: Algorithm = "rcd"
    """How to search."""
    a_priori: Annotated[Rankings | None, Option(value="FILE|'A >> B'")] = None
    """Rankings that must hold, whatever the data."""
    specificity: Annotated[Rankings | None, Option(value="FILE|'SPECIFIC >> GENERAL'")] = None
    """For LFCD: specific (higher) and general (lower) constraints. By default, from their marks."""
    most_frequent: bool = False
    """Take only each input's most frequent output as a winner, as OTSoft does."""
    error_rate: float = Field(0.05, gt=0, lt=1)
    """For `bayesian`: the probability that a token is not the grammar's output."""
    seed: Seed = 0
    """For `strata`, where there are too many to try them all."""


class RankRequest(RankSettings, Saving, WithData):
    diagram: Annotated[bool, Option(hidden=True)] = False
    """Also draw the ranking arguments as a Hasse diagram."""
    predictions: bool = False
    """Also give the probabilities of the data under the grammar."""


class Pair(Message):
    """A winner and a loser, or else, without them, an a priori ranking."""

    input: str | None = None
    winner: str | None = None
    loser: str | None = None
    prefer_winner: list[str]
    prefer_loser: list[str]

    def __str__(self) -> str:
        if self.input is None:
            return f"a priori, {self.prefer_winner[0]} ≫ {self.prefer_loser[0]}"
        return f"/{self.input}/ → {self.winner}, not {self.loser}"


class Argument(Message):
    """One of `higher` must dominate all of `lower`."""

    higher: list[str]
    lower: list[str]

    def __str__(self) -> str:
        return f"{' or '.join(self.higher)} ≫ {', '.join(self.lower)}"


class Hypothesis(Message):
    """The total rankings that give one set of winners."""

    probability: float
    """Their posterior together, which they share equally."""
    rankings: float
    errors: float
    """The tokens that they treat as errors."""
    strata: list[list[str]]


class RankResult(Learned):
    algorithm: Algorithm
    consistent: bool
    """Whether a grammar makes every winner optimal; with `bayesian` or `strata`, fits exactly."""
    outcome: Literal["ranked", "tied", "inconsistent"]
    """`tied` if a grammar fits, but some winner has the very marks of a loser."""
    strata: list[list[str]] = []
    """Highest first. Empty if no ranking was found, and with `hg`."""
    weights: dict[str, float] = {}
    """With `hg`, the lightest weights. Otherwise each constraint's stratum, the lowest being 1."""
    conflict: list[Pair] = []
    """If inconsistent: pairs that no grammar gives together, none of which can be left out."""
    ties: list[Pair] = []
    arguments: list[Argument] = []
    """What every ranking that fits must obey, in the fewest and simplest statements."""
    necessary: list[str] = []
    """The constraints without which no ranking fits."""
    faithfulness: list[str] = []
    """With `bcd` and `lfcd`, the constraints that were taken to be faithfulness."""
    posterior: list[Hypothesis] = []
    """With `bayesian`, the ten most probable hypotheses."""
    squared_error: float | None = None
    """With `strata`, the sum of (predicted − observed share)²."""
    dot: str | None = None
    svg: str | None = None
    warnings: list[str] = []
    saved: str | None = None
    """The name and version that it was saved as."""
    predictions: list[Prediction] | None = None

    def summary(self) -> str:
        grammar = "set of weights" if self.algorithm == "hg" else "ranking"
        if any(not pair.prefer_winner for pair in self.conflict):
            return (
                f"No {grammar} gives these winners: one is harmonically bounded, since no "
                "constraint prefers it to its rival. Check its marks, or add one that does."
            )
        if self.conflict:
            return (
                f"No {grammar} gives all of these winners at once. Check the marks of these "
                "pairs, or add a constraint that prefers one of their winners."
            )
        if not self.consistent:
            return f"No {grammar} fits the data exactly; this one comes closest."
        return f"This {grammar} gives every observed winner{', but with ties' * bool(self.ties)}."

    def find_shortfall(self) -> str | None:
        if self.conflict:
            return "no weights found" if self.algorithm == "hg" else "no ranking found"
        return "tied winners" if self.ties else None if self.consistent else "no exact fit"

    def present(self) -> Parts:
        if self.conflict:
            yield _pair_table("Pairs in conflict", self.conflict)
            yield Facts()
            return
        yield from prediction_table(self)
        yield weight_table(self.weights) if self.algorithm == "hg" else strata_table(self.strata)
        if self.posterior:
            shown: Shown = {"Strata": "strata", "Posterior": "probability"}
            shown |= {"Rankings": ("rankings", cells.exact), "Errors": ("errors", cells.exact)}
            yield Table("Hypotheses", self.posterior, shown)
        if self.arguments:
            rows = ({"argument": str(it)} for it in self.arguments)
            yield Table("Ranking arguments", rows, {"Ranking arguments": "argument"})
        yield Facts(
            {
                "Necessary": self.necessary,
                "Taken as faithfulness": self.faithfulness,
                "Squared error": self.squared_error,
                "Saved as": self.saved,
            }
        )

    def illustrate(self) -> Pictures:
        if self.algorithm == "hg":
            yield from grammar_picture(self.weights, "hg", 0)
        elif self.arguments:
            yield from self.hasse().pictures()
        else:
            yield from grammar_picture(self.weights, "strata", 0)
        yield from plots.against_data(self.predictions or [])

    def hasse(self) -> Hasse:
        return Hasse(self.strata, [(it.higher, it.lower) for it in self.arguments])


@operation(
    RankRequest,
    RankResult,
    rpc="RankingService/Rank",
    route="POST /v1/rank",
    command="rank DATA",
    positional="data algorithm",
    long=True,
)
def rank(request: RankRequest, context: Context) -> RankResult | Encoded[RankResult]:
    """Find a ranking, or HG weights, that gives the observed winners, or show why none does."""
    # The other algorithms count pairs, or compare marks, and so could tell what was left out.
    purpose: Purpose = "ranking" if request.algorithm in ("rcd", "hg") else "learning"
    tableaux, grammar, _ = request.contenders(context, LISTED_FOR_LEARNERS, purpose)
    request.take_classes_from(grammar)
    request.a_priori = request.rankings(request.a_priori)
    ranker = _Ranker(request, tableaux, context)
    with at(request.data_name):
        result = ranker.result()
    framework = Framework(framework="hg" if request.algorithm == "hg" else "strata")
    make = partial(Model, grammar or tableaux, result.weights, framework=framework)
    if not result.conflict:
        context.makers["model"] = make
    if request.save is None and not request.predictions:
        return result
    if result.conflict:
        unsaved = " Nothing was saved." if request.save else ""
        result.warnings.append(f"There is no grammar to predict with.{unsaved}")
        return result
    training = request.training(
        RankSettings, tableaux.fingerprint(), result.outcome, result.warnings
    )
    model = make(training=training)
    predictions = model.evaluate(tableaux, None, context.control) if request.predictions else None
    request.save_model(model, result, context)
    return with_predictions(result, predictions) if predictions else result


class _Ranker:
    def __init__(self, request: RankRequest, tableaux: Tableaux, context: Context) -> None:
        if request.diagram and request.algorithm in WITHOUT_ARGUMENTS:
            raise InvalidInput(f"diagram: {request.algorithm} gives no ranking arguments to draw")
        if request.most_frequent and request.algorithm in ("bayesian", "strata"):
            raise InvalidInput(f"most_frequent: {request.algorithm} weighs all the tokens")
        self.request, self.tableaux, self.control = request, tableaux, context.control
        self.names = Names.of(tableaux)
        self.a_priori = positions(request.a_priori, self.names, "a_priori")
        self.specificity = positions(request.specificity, self.names, "specificity")
        self.is_faithfulness = request.is_faithfulness(self.names)

    def result(self) -> RankResult:
        tolerant = {"bayesian": self._most_probable, "strata": self._best_strata}
        result = tolerant.get(self.request.algorithm, self._categorical)()
        if strata := result.strata[::-1]:
            heights = {name: height for height, names in enumerate(strata, 1) for name in names}
            result.weights = {name: float(heights[name]) for name in self.names.full}
        return result

    def _categorical(self) -> RankResult:
        request = self.request
        settings: _core._RankSettings = {
            "algorithm": request.algorithm,
            "a_priori": self.a_priori,
            "is_faithfulness": self.is_faithfulness,
            "specificity": self.specificity or None,
            "most_frequent": request.most_frequent,
        }
        found = _core.rank(self.tableaux, settings, self.control)
        result = RankResult(
            algorithm=request.algorithm,
            consistent=not found["conflict"],
            outcome="inconsistent" if found["conflict"] else "tied" if found["ties"] else "ranked",
            strata=[self._named(stratum) for stratum in found["strata"]],
            weights=dict(zip(self.names.full, found["weights"], strict=False)),
            conflict=[self._pair(pair) for pair in found["conflict"]],
            ties=[self._pair(pair) for pair in found["ties"]],
            arguments=[
                Argument(higher=self._named(higher), lower=self._named(lower))
                for higher, lower in found["arguments"] or []
            ],
            necessary=self._named(found["necessary"]),
        )
        if request.algorithm in ("bcd", "lfcd"):
            result.faithfulness = list(compress(self.names.full, self.is_faithfulness))
        result.warnings = _warnings(result)
        if request.most_frequent:
            winners = Counter(label for label, _ in self.tableaux.most_frequent())
            if level := [f"/{label}/" for label, count in winners.items() if count > 1]:
                result.warnings.append(
                    f"Outputs are equally frequent for {listing(level, 10)}: the first was taken, "
                    "so the order of the rows decides."
                )
        if result.strata and found["arguments"] is None:
            result.warnings.append("The ranking arguments are too many to work out.")
        elif result.strata and request.diagram:
            hasse = result.hasse()
            result.dot, result.svg = hasse.dot(), hasse.svg()
        return result

    def _most_probable(self) -> RankResult:
        error_rate = self.request.error_rate
        found = _core.ranking_posterior(self.tableaux, self.a_priori, error_rate, self.control)
        result = self._tolerant(found[0]["strata"], not found[0]["errors"])
        result.posterior = [
            Hypothesis.checked({**one, "strata": list(map(self._named, one["strata"]))})
            for one in found
        ]
        return result

    def _best_strata(self) -> RankResult:
        found = _core.best_strata(self.tableaux, self.a_priori, self.request.seed, self.control)
        result = self._tolerant(found["strata"], found["squared_error"] < 1e-12)
        result.squared_error = found["squared_error"]
        if not found["is_optimal"]:
            result.warnings.append("There are too many strata to try them all: better may exist.")
        return result

    def _tolerant(self, strata: list[list[int]], fits: bool) -> RankResult:
        """The result of a learner that gives its best strata even if they do not fit."""
        return RankResult(
            algorithm=self.request.algorithm,
            consistent=fits,
            outcome="ranked" if fits else "inconsistent",
            strata=list(map(self._named, strata)),
        )

    def _named(self, constraints: list[int]) -> list[str]:
        return [self.names.full[k] for k in constraints]

    def _pair(self, pair: "_core._Pair") -> Pair:
        preferences = {
            "prefer_winner": self._named(pair["prefer_winner"]),
            "prefer_loser": self._named(pair["prefer_loser"]),
        }
        return Pair.checked({**pair, **preferences})


def _warnings(result: RankResult) -> list[str]:
    warnings = []
    grammar = "set of weights" if result.algorithm == "hg" else "ranking"
    if result.ties:
        ties = [f"{tie.winner} from {tie.loser} for /{tie.input}/" for tie in result.ties]
        warnings.append(f"No {grammar} separates {listing(ties, 10)}: they tie on every mark.")
    contests = {(pair.input, pair.winner, pair.loser) for pair in result.conflict if pair.input}
    if any((given, loser, winner) in contests for given, winner, loser in contests):
        warnings.append(
            f"The data vary, and one {grammar} gives one output. Take the most frequent outputs, "
            "or use a grammar that varies: the algorithm strata, learn, or fit."
        )
    if result.algorithm == "edcd" and result.conflict:
        warnings.append("EDCD does not converge: on these pairs it would demote for ever.")
    if result.algorithm in ("bcd", "lfcd") and not result.faithfulness:
        warnings.append("No constraint was taken to be faithfulness; name them in classes.")
    return warnings


def _pair_table(title: str, pairs: list[Pair]) -> Table:
    shown: Shown = {
        "Pair": "_pair",
        "Prefer the winner": lambda row: row["prefer_winner"] or "(none)",
        "Prefer the loser": lambda row: row["prefer_loser"] or "(none)",
    }
    return Table(title, (vars(it) | {"_pair": str(it)} for it in pairs), shown)
