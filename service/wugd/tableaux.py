"""Tableaux from the nested form in which requests bring them."""

from collections.abc import Sequence
from itertools import compress

from wugd._core import Tableaux
from wugd.columns import Columns
from wugd.errors import InvalidInput
from wugd.messages import Candidate, Tableau


def from_messages(constraints: Sequence[str], tableaux: Sequence[Tableau]) -> Tableaux:
    columns = Columns(
        constraints=list(constraints),
        short_names=list(constraints),
        inputs=[tableau.input for tableau in tableaux],
        outputs_per_input=[],
        outputs=[],
        frequencies=[],
        parses_per_output=[],
        parses=[],
        multiplicities=[],
        marks_per_parse=[],
        mark_constraints=[],
        mark_counts=[],
    )
    for position, tableau in enumerate(tableaux):
        outputs: dict[str, list[Candidate]] = {}
        for candidate in tableau.candidates:
            outputs.setdefault(candidate.output, []).append(candidate)
        columns["outputs_per_input"].append(len(outputs))
        for output, parses in outputs.items():
            if cause := _fault(parses, len(constraints)):
                raise InvalidInput(f"tableaux[{position}], candidate '{output:.60}': {cause}")
            _add_output(columns, parses)
    return Tableaux(columns)


def _fault(parses: list[Candidate], constraints: int) -> str | None:
    for parse in parses:
        if len(parse.violations) != constraints:
            return f"it has {len(parse.violations)} violations for {constraints} constraints"
    if len(parses) > 1 and len({parse.parse for parse in parses}) < len(parses):
        return "it is listed twice; give each a different `parse` if they only sound alike"
    if len(parses) > 1 and len({parse.frequency for parse in parses} - {None}) > 1:
        return "its parses give it different frequencies"
    return None


def _add_output(columns: Columns, parses: list[Candidate]) -> None:
    columns["outputs"].append(parses[0].output)
    columns["frequencies"].append(max(parse.frequency or 0.0 for parse in parses))
    columns["parses_per_output"].append(len(parses))
    for parse in parses:
        violated = list(compress(range(len(parse.violations)), parse.violations))
        columns["parses"].append(parse.parse or "")
        columns["multiplicities"].append(1.0)
        columns["marks_per_parse"].append(len(violated))
        columns["mark_constraints"] += violated
        columns["mark_counts"] += filter(None, parse.violations)
