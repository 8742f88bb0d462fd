# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import Candidates, DataLike, FileLike, Inputs, ModelLike
from wugd.operations.grammars import predict as _operations
from wugd.operations.grammars.predict import PredictResult


def predict(
    model: ModelLike,
    inputs: Inputs | None = None,
    *,
    tableaux: DataLike | None = None,
    temperature: float | None = None,
    top: int | None = None,
    participant: str | None = None,
    given: Mapping[str, str] | None = None,
    ranking: str | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    candidates: Candidates | None = None,
    control: Control | None = None,
) -> PredictResult:
    """Give each input's candidates and their probabilities. A public model needs no key.

    Args:
        model: A bundled or saved name, or one version, as `L@2`.
        inputs: Words; for a model without a grammar, the labels of its own inputs. By default,
            those of its grammar file or its tableaux.
        tableaux: Inputs that bring their own candidates, with or without violations. They
            follow `inputs`.
        temperature: In place of the model's.
        top: List only this many outputs for each input. By default all; if they are very many,
            10 in MaxEnt, and otherwise those that can win.
        participant: For a hierarchical model, who answers. For one that it does not know, it
            averages.
        given: Likewise, the level of another grouping, or the value of a covariate.
        ranking: In place of the model's ranking or weights: all the constraints, highest first.
        sheet: A workbook's sheet, if several hold tables.
        range: The cells to read, header included, such as B4:I48.
        columns: Which column has a role, by its heading or its number. Roles include input,
            output, frequency, choice, participant and rating. An empty heading means no column.
        encoding: The file's encoding, unless it is UTF-8, UTF-16 or Windows-1252.
        decimal: What stands before decimals, where no number shows whether 1,234 is above a
            thousand.
        distribution: A file of frequencies, such as Praat's PairDistribution.
        candidates: Inputs that bring their own candidates. They follow `inputs`.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.predict, **locals())
