"""Tableaux in another program's format, or typeset for a paper."""

from dataclasses import replace

from pydantic import Field, PrivateAttr

from wugd import formats
from wugd.errors import InvalidInput, at
from wugd.formats import Reading, writing
from wugd.formats.praat import OtGrammar
from wugd.frameworks import Basic
from wugd.grammar import Grammar
from wugd.messages import Binary, ColumnUse, Names
from wugd.models import Model
from wugd.operations.base import Context, operation
from wugd.operations.inputs.data import WithGivenWeights
from wugd.operations.inputs.ranking import WithRanking
from wugd.presentation import FileResult


class ConvertRequest(WithRanking, WithGivenWeights):
    to: writing.Format
    """With `grammar` the data are a feature chart, and otherwise tableaux."""
    framework: Basic | None = None
    """What picks the winners. By default the file's; else MaxEnt with weights, and OT without."""
    temperature: float | None = Field(None, gt=0)
    """Divides every harmony. By default 1, or the saved model's."""
    digits: int | None = Field(None, ge=0, le=17)
    """Decimals in LaTeX, HTML and Markdown. By default, nothing is rounded."""
    comparative: bool = False
    """In LaTeX, HTML and Markdown: a row for each winner and loser, with W and L for the marks."""
    _further: list[writing.Columns] = PrivateAttr([])

    def add_tables(self, tables: list[writing.Columns]) -> None:
        """To stand beside the tableaux, where the format has room."""
        self._further += tables


class ConvertResult(FileResult):
    text: str | None = None
    """The file, unless it is a workbook."""
    content: Binary | None = None
    """A workbook; base64 in JSON."""
    columns: list[ColumnUse] = []
    notes: list[str] = []
    """What was assumed or left out in reading."""
    warnings: list[str] = []
    """What the format cannot hold."""

    def to_bytes(self) -> bytes:
        return self.content or (self.text or "").encode()


@operation(
    ConvertRequest,
    ConvertResult,
    rpc="FileService/Convert",
    route="POST /v1/convert",
    command="convert DATA",
    positional="data output",
)
def convert(request: ConvertRequest, context: Context) -> ConvertResult:
    """Write tableaux in another format, or a feature chart as the start of a grammar file."""
    if request.to == "grammar":
        if (source := request.source()) is None:
            raise InvalidInput("data: give a feature chart's file, to make a grammar file of it")
        chart = formats.read_chart(source)
        with at(source.name):
            return ConvertResult(
                text=chart.as_grammar(), notes=chart.notes, warnings=chart.warnings
            )
    if request.comparative and request.to not in writing.TYPESET:
        raise InvalidInput(f"comparative: it is for {', '.join(writing.TYPESET)}, not {request.to}")
    reading, grammar = request.read(context, unmarked=True)
    scoring = _scoring(request, reading, grammar, context)
    scoring = replace(scoring, is_comparative=request.comparative)
    with at(request.data_name):
        written = writing.write_tableaux(reading.tableaux, request.to, scoring, request._further)
    result = ConvertResult(
        notes=request.notes, warnings=writing.losses(reading.tableaux, request.to)
    )
    if reading.fixed_rankings and not request.to.startswith("praat"):
        result.warnings.append("Only an OTGrammar has a place for the fixed rankings.")
    has_weights = reading.weights or request.weights or request.weights_file or request.ranking
    if has_weights and request.to in ("otsoft", "csv", "tsv"):
        result.warnings.append("This format has no place for the weights, as JSON and xlsx have.")
    if request.to == "xlsx":
        result.content = written
    else:
        result.text = written.decode()
    return result


def _scoring(
    request: ConvertRequest, reading: Reading, grammar: Grammar | None, context: Context
) -> writing.Scoring:
    names = Names.of(reading.tableaux)
    weights, temperature = None, 1.0
    own: OtGrammar | None
    if request.ranking is not None:
        request.check_ranking(request.framework)
        tableaux = reading.tableaux
        ranked = (
            Model.of_grammar(grammar) if grammar else Model.of_ranking(tableaux, request.ranking)
        )
        own = OtGrammar("ot", dict(ranked.weights))
    elif not (own := request.praat_weights(names)):
        weights = request.given_weights(names)
    if not own and weights is None:
        model = request.grammar_model(context)
        if grammar and not model and grammar.weights.keys() == set(names.full):
            model = Model.of_grammar(grammar)
        if model and model.weights.keys() == set(names.full):
            own, temperature = (
                OtGrammar(model.framework.framework, dict(model.weights)),
                model.temperature,
            )
        elif reading.weights and reading.weights.keys() == set(names.full):
            weights = [reading.weights[name] for name in names.full]
    if own:
        weights = [own.kind.weight(own.values[name]) for name in names.full]
    if weights is None and request.framework in ("maxent", "hg"):
        raise InvalidInput(f"weights: {request.framework} needs one for each constraint")
    usual: Basic = own.kind.basic if own else "ot" if weights is None else "maxent"
    framework, temperature = request.framework or usual, request.temperature or temperature
    # Only the plain weights can be divided by a temperature, or go into another framework.
    kept = own if own and (framework, temperature) == (usual, 1) else OtGrammar(framework, {})
    if reading.praat:
        kept = replace(reading.praat, framework=kept.framework, values=kept.values)
    return writing.Scoring(weights, framework, temperature, request.digits, kept)
