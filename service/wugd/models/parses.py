"""An input's parses in any framework but plain MaxEnt, which sums over its lattice instead."""

from math import fsum
from typing import Any

from wugd._core import Control, Tableaux, nested_tableaux
from wugd.errors import InvalidInput
from wugd.formats.writing.scored import Candidate, candidates
from wugd.messages import Candidate as Row
from wugd.messages import Tableau
from wugd.models.model import Model

# Of an input with more, only the parses that can win are looked at.
_MOST_LISTED = 64


def winning_parses(
    model: Model,
    word: tuple[str, str | None],
    top: int,
    temperature: float | None,
    control: Control | None,
) -> dict[str, Any]:
    """The fields of a `parse` result, for an input and any output that was heard.

    The parses of an output that never wins compete among themselves, as in robust interpretive
    parsing (Tesar & Smolensky 2000).
    """

    def chances(rows: list[Candidate]) -> list[float]:
        # Each parse stands as an output of its own.
        own = [Row(output=str(at), violations=row.marks) for at, row in enumerate(rows)]
        tableau = Tableau.model_construct(input=word[0], candidates=own)
        columns = nested_tableaux(model.source.constraints, [tableau]).columns()
        columns["multiplicities"] = [row.multiplicity for row in rows]
        found = model.evaluate(Tableaux(columns), temperature, control)
        return list(found.table(False)["probability"])

    rows, output = _parses(model, word, temperature, control)
    pairs, probability = list(zip(chances(rows), rows, strict=True)), None
    if output is not None:
        pairs = [(chance, row) for chance, row in pairs if row.output == output]
        probability, rows = fsum(chance for chance, _ in pairs), [row for _, row in pairs]
        shares = [chance / probability for chance, _ in pairs] if probability else chances(rows)
        pairs = list(zip(shares, rows, strict=True))
    pairs = sorted((pair for pair in pairs if pair[0]), key=lambda pair: -pair[0])
    width = len(model.weights)
    return {
        "probability": probability,
        "expected_violations": [fsum(p * row.marks[k] for p, row in pairs) for k in range(width)],
        "parses": [
            {
                "output": it.output,
                "parse": it.parse or None,
                "probability": p,
                "violations": it.marks,
            }
            for p, it in pairs[:top]
        ],
    }


def _parses(
    model: Model, word: tuple[str, str | None], temperature: float | None, control: Control | None
) -> tuple[list[Candidate], str | None]:
    """With the output as they spell it."""
    (given, output), source = word, model.source
    if isinstance(source, Tableaux):
        tableaux = source.select([given], control)
        label = output and output.strip()
    else:
        evaluator = model.evaluator(temperature or model.temperature)
        asked = [] if output is None else [output]
        tableaux, _, [labels] = source.contenders(
            ([given], []), _MOST_LISTED, control, evaluator=evaluator, asked=asked
        )
        label = labels[0] if labels else None
    if output is not None and label not in tableaux.outputs:
        raise InvalidInput(f"the output '{output:.80}' is not among the candidates")
    [(_, rows)] = candidates(tableaux)
    return rows, label
