"""Candidates and their violations, for any words."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated

from pydantic import Field

from wugd._core import Tableaux
from wugd.errors import InvalidInput, TooLarge
from wugd.formats.writing import Scoring, associations, comparative, scored
from wugd.formats.writing.associations import Associations
from wugd.frameworks import Basic
from wugd.grammar import Contenders, Grammar, words_of
from wugd.messages import Candidate, Encoded, Lazy, Message, Option, Tableau, listing
from wugd.messages.derivations import DerivationStep
from wugd.models import Model
from wugd.operations.base import Context, operation
from wugd.operations.inputs.ranking import WithRanking
from wugd.presentation import BaseResult, Facts, Parts, Pictures, Row, Shown, Table, cells
from wugd.presentation.derivations import StepTableaux
from wugd.presentation.grammars import by_position, mark_columns

_MAX_CELLS = 100_000_000
_MAX_EXPLAINED = 20_000
_MOST_LISTED = 100_000
_MOST_SHOWN = 50


class TableauRequest(WithRanking):
    inputs: list[str] = []
    """Words; for a saved model without a grammar, the labels of its own inputs. By default, those
    of the grammar file."""
    tableaux: Annotated[list[Tableau], Option(hidden=True)] = []
    """Inputs that bring their own candidates. Their tableaux follow those of `inputs`."""
    explain: bool = False
    """Also say where each mark falls."""
    show: Annotated[list[str], Option("--show", value="FORM")] = Field([], max_length=100)
    """An output to show beside the contenders, although it cannot win."""
    show_all: Annotated[bool, Option("--all")] = False
    """Show every candidate. By default, an input with over 50 shows only its contenders."""
    comparative: bool = False
    """Compare each winner with its losers: W if a constraint prefers it, L if the loser."""

    def source(self, context: Context) -> tuple[Grammar | Model, Scoring]:
        """What has them: a grammar, or a model of tableaux or derivations; and their order."""
        model = None if self.grammar_text is not None else self.grammar_model(context)
        if model is None:
            if (grammar := self.load_grammar(context)) is None:
                raise InvalidInput("give grammar or grammar_text")
            if len(grammar.weights) < len(grammar.constraints) and not grammar.has_derivations:
                return grammar, Scoring()
            model = Model.of_grammar(grammar)
        kind = model.framework.kind
        scoring = Scoring(list(map(kind.weight, model.weights.values())), kind.basic)
        if isinstance(model.source, Grammar) and not model.has_derivations:
            return model.source, scoring
        return model, scoring

    def words(self, source: Grammar | Model) -> tuple[Sequence[str], list[Tableau]]:
        is_given = self.tableaux or "inputs" in self.model_fields_set
        own = source.inputs if isinstance(source, Grammar) else source.source.inputs
        return self.inputs if is_given else own, self.tableaux

    def generate(self, context: Context) -> Tableaux:
        """Every candidate."""
        source, _ = self.source(context)
        if isinstance(source, Model) and source.has_derivations:
            return source.step_tableaux(*self.words(source), context.control)[0]
        return source.tableaux(*self.words(source), context.control)

    def select(self, source: Grammar | Model, is_shown: bool, context: Context) -> Contenders:
        """The candidates to show to people, or else all those that can be listed."""
        if not isinstance(source, Grammar) or not source.may_need_lattices or self.explain:
            return Contenders(source.tableaux(*self.words(source), context.control), [], [])
        most = _MOST_SHOWN if is_shown and not self.show_all else _MOST_LISTED
        words = words_of(*self.words(source))
        found = source.contenders(words, most, context.control, asked=self.show)
        for number, form in enumerate(self.show):
            if all(labels[number] is None for labels in found.asked):
                raise InvalidInput(f"show: '{form:.80}' is not among the candidates")
        return found

    def for_typesetting(self, context: Context) -> dict[str, object]:
        """The fields of `convert` for what is shown."""
        source, scoring = self.source(context)
        fields = {"data": self.select(source, True, context).tableaux}
        # MaxEnt's probabilities would need the candidates that are not shown.
        framework = "hg" if scoring.framework == "maxent" else scoring.framework
        grammar = {"weights": scoring.weights, "framework": framework}
        return {**fields, **grammar, "comparative": self.comparative}


class Mark(Message):
    constraint: str
    position: int
    """From 0, among the candidate's `positions`."""
    count: float


class Explanation(Message):
    positions: list[str]
    """A candidate's edges and segments from # to #, with what became of the input's: d→t."""
    marks: list[Mark]


class WinnerAndLoser(Message):
    input: str
    winner: str
    """The best candidate under the grammar; without weights, ranked from left to right."""
    loser: str
    preferences: list[str]
    """By constraint: W if it prefers the winner, L if the loser, and otherwise empty."""


class TableauResult(Lazy, BaseResult):
    constraints: list[str]
    tableaux: list[Tableau]
    """Every candidate or, for an input with over 100,000, its contenders."""
    explanations: list[Explanation] = []
    """If asked for: one for each candidate, through all the tableaux."""
    contenders: list[Tableau] = []
    """If some input has over 50 candidates: the tableaux again, the best candidate first. Such an
    input keeps those that no rival bounds, and those in `show`."""
    comparisons: list[WinnerAndLoser] = []
    """If asked for: each winner with each loser that is shown."""
    strongest_first: list[str] = []
    """With `comparisons`: the constraints in the order of their ranking or weights."""
    warnings: list[str] = []
    steps: list[DerivationStep] = []
    """For a serial or stratal grammar: where each tableau stands in its derivation."""
    weights: list[float] = []
    """With `steps`: each constraint's weight or ranking value."""
    framework: Basic | None = None
    """With `steps`: what picks the winners, apart from any noise."""
    associations: list[Associations] = []
    """With `gen.tones`: the tones and association lines of each parse that is shown."""

    @property
    def by_step(self) -> StepTableaux:
        return StepTableaux(self.constraints, self.weights, self.steps, self.tableaux)

    def typeset(self, format: str) -> bytes:
        return self.by_step.typeset(format, self.framework or "ot")

    def illustrate(self) -> Pictures:
        if self.steps:
            yield from self.by_step.pictures()

    def summary(self) -> str:
        tableaux = self.contenders or self.tableaux
        count = cells.plural(sum(len(it.candidates) for it in tableaux), "candidate")
        others = " The others can never win, since one of these bounds each." * bool(
            self.contenders
        )
        return f"{count} for {cells.plural(tableaux, 'step' if self.steps else 'input')}.{others}"

    def present(self) -> Parts:
        if self.steps:
            yield Table("Tableaux", self._all_rows(), (), True, spread=self.constraints)
            yield from self.by_step.tables()
            return
        if self.comparisons:
            yield self._comparative()
        elif self.contenders:
            yield self._table("Contenders", list(_rows(self.contenders)))
        if self.comparisons or self.contenders:
            is_main = not self.comparisons
            yield Table("Tableaux", self._all_rows(), (), is_main, spread=self.constraints)
            yield from [Facts()] * is_main
            rows = list(self._all_rows()) if self.explanations else []
        else:
            yield self._table("Tableaux", rows := list(self._all_rows()))
        for row, explanation in zip(rows, self.explanations, strict=False):
            placed: dict[str, dict[int, float]] = {name: {} for name in self.constraints}
            for mark in explanation.marks:
                placed[mark.constraint][mark.position] = mark.count
            yield by_position(f"{row['input']} → {row['output']}", explanation.positions, placed)

    def _all_rows(self) -> Iterator[Row]:
        # As a generator, it builds the long list only if it is read.
        yield from _rows(self.tableaux)

    def _table(self, title: str, rows: list[Row]) -> Table:
        shown: Shown = {"Input": "_label", "Candidate": lambda it: it["parse"] or it["output"]}
        if title == "Contenders":
            shown |= {"Candidate": "output", "Parse": "parse"}
        marks = mark_columns(self.constraints, [row["violations"] for row in rows])
        return Table(title, rows, [*shown.items(), *marks], spread=self.constraints)

    def _comparative(self) -> Table:
        rows = [
            {
                "input": it.input,
                "winner": it.winner,
                "loser": it.loser,
                "violations": it.preferences,
            }
            for it in self.comparisons
        ]
        place = {name: k for k, name in enumerate(self.constraints)}
        shown: Shown = {"Input": "input", "Winner": "winner", "Loser": "loser"}
        columns = [(name, partial(_preference, place[name])) for name in self.strongest_first]
        return Table("Comparisons", rows, [*shown.items(), *columns], spread=self.constraints)


def _preference(constraint: int, row: Row) -> object:
    return row["violations"][constraint]


def _rows(tableaux: list[Tableau]) -> Iterator[Row]:
    for tableau in tableaux:
        for at, it in enumerate(tableau.candidates):
            yield {"input": tableau.input, **vars(it), "_label": "" if at else tableau.input}


@operation(
    TableauRequest,
    TableauResult,
    rpc="GrammarService/Tableau",
    route="POST /v1/tableau",
    command="tableau GRAMMAR INPUTS",
)
def tableau(request: TableauRequest, context: Context) -> Encoded[TableauResult]:
    """Generate each input's candidates and count their violations."""
    source, scoring = request.source(context)
    if isinstance(source, Model) and source.has_derivations:
        return _of_steps(request, source, scoring, context)
    shown = request.select(source, True, context)
    listed = request.select(source, False, context) if shown.partial else shown
    tableaux, names = listed.tableaux, listed.tableaux.constraints
    if (cells := tableaux.candidate_count * len(names)) > _MAX_CELLS:
        raise TooLarge(f"these tableaux have {cells:,} cells; the limit is {_MAX_CELLS:,}")
    fields: dict[str, object] = {"constraints": names}
    if listed.partial:
        inputs = listing(list(map(tableaux.inputs.__getitem__, listed.partial)))
        fields["warnings"] = [f"Over {_MOST_LISTED:,} candidates, so only contenders: {inputs}."]
    if shown.partial:
        fields["contenders"] = list(_best_first(shown.tableaux, scoring))
    if isinstance(source, Grammar) and source.may_need_lattices:
        fields |= _associations(shown.tableaux)
    if request.comparative:
        fields["comparisons"] = list(_comparisons(shown.tableaux, scoring))
        strata = comparative.strata(scoring, len(names))
        fields["strongest_first"] = [names[k] for stratum in strata for k in stratum]
    if request.explain:
        if (count := tableaux.candidate_count) > _MAX_EXPLAINED:
            raise TooLarge(
                f"explain: there are {count:,} candidates; the limit is {_MAX_EXPLAINED:,}"
            )
        grammar = source if isinstance(source, Grammar) else source.grammar
        fields["explanations"] = _explanations(grammar, request, context)
    return Encoded(TableauResult, fields, "tableaux", tableaux.json, tableaux.protobuf)


def _of_steps(
    request: TableauRequest, model: Model, scoring: Scoring, context: Context
) -> Encoded[TableauResult]:
    if request.explain or request.comparative:
        raise InvalidInput("explain and comparative are not for serial or stratal grammars")
    tableaux, steps = model.step_tableaux(*request.words(model), context.control)
    fields = {"constraints": tableaux.constraints, "steps": steps, **_associations(tableaux)}
    grammar = {"weights": scoring.weights, "framework": scoring.framework}
    return Encoded(TableauResult, fields | grammar, "tableaux", tableaux.json, tableaux.protobuf)


def _associations(tableaux: Tableaux) -> dict[str, object]:
    found = map(associations.read, dict.fromkeys(tableaux.columns()["parses"]))
    listed = [it.model_dump() for it in found if it]
    return {"associations": listed} if listed else {}


def _best_first(tableaux: Tableaux, scoring: Scoring) -> Iterator[object]:
    cost = comparative.penalty(scoring, len(tableaux.constraints))
    for label, rows in scored.candidates(tableaux):
        listed = (
            Candidate(output=row.output, parse=row.parse or None, violations=row.marks)
            for row in sorted(rows, key=lambda row: cost(row.marks))
        )
        yield {"input": label, "candidates": [it.model_dump(exclude_none=True) for it in listed]}


def _comparisons(tableaux: Tableaux, scoring: Scoring) -> Iterator[object]:
    for label, winner, losers in comparative.winners_and_losers(tableaux, scoring):
        for loser in losers:
            pair = {"input": label, "winner": winner.label, "loser": loser.label}
            yield {**pair, "preferences": comparative.preferences(winner, loser)}


def _explanations(grammar: Grammar, request: TableauRequest, context: Context) -> list[object]:
    words, names = words_of(*request.words(grammar)), grammar.constraints
    return [
        {
            "positions": positions,
            "marks": [{"constraint": names[k], "position": at, "count": n} for k, at, n in marks],
        }
        for positions, marks in grammar.compiled.explain(words, context.control)
    ]
