# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Any, Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, GrammarLike, Inputs, Rankings, Weights
from wugd.operations.typology import candidates as _operations
from wugd.operations.typology.candidates import Judgment, Score, Standing


def bounding(
    data: DataLike | None = None,
    *,
    grammar: GrammarLike | None = None,
    grammar_text: str | None = None,
    own_candidates: bool = False,
    inputs: Inputs | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> list[Standing]:
    """Say which candidates are harmonically bounded, and by which rivals.

    Args:
        data: Tableaux with their violations or, with a grammar, a word list. Locally, a grammar
            may stand in its place.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
        own_candidates: Take a word list's outputs as the only candidates, in place of generated
            ones.
        inputs: Words for the grammar, in place of `data`. By default, those of its file.
        sheet: A workbook's sheet, if several hold tables.
        range: The cells to read, header included, such as B4:I48.
        columns: Which column has a role, by its heading or its number. Roles include input,
            output, frequency, choice, participant and rating. An empty heading means no column.
        encoding: The file's encoding, unless it is UTF-8, UTF-16 or Windows-1252.
        decimal: What stands before decimals, where no number shows whether 1,234 is above a
            thousand.
        distribution: A file of frequencies, such as Praat's PairDistribution.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.bounding, **locals()).candidates


def acceptability(
    data: DataLike,
    weights: Weights | None = None,
    *,
    grammar: GrammarLike | None = None,
    grammar_text: str | None = None,
    own_candidates: bool = False,
    weights_file: DataLike | None = None,
    ranking: str | None = None,
    framework: Literal[
        "maxent",
        "ot",
        "strata",
        "stochastic-ot",
        "hg",
        "noisy-hg",
        "linear-ot",
        "positive-hg",
        "exponential-hg",
        "exponential-maxent",
    ]
    | None = None,
    noise: float | None = None,
    samples: int | None = None,
    seed: int | None = None,
    a_priori: Rankings | None = None,
    temperature: float | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> list[Score]:
    """Give Boersma's pairwise acceptability, in Stochastic OT unless told otherwise.

    Args:
        data: Tableaux with their violations or, with a grammar, a word list.
        weights: By default, those in the grammar file, or of the saved model that `grammar`
            names.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
        own_candidates: Take a word list's outputs as the only candidates, in place of generated
            ones.
        weights_file: Names and weights, in place of `weights`.
        ranking: All the constraints, highest first. Those between commas come in either order.
        framework: What turns violations into probabilities. By default stochastic-ot.
        noise: The standard deviation added to each value: by default 2 in Stochastic OT, 1 in
            Noisy HG.
        samples: Evaluations per input, where probabilities must be sampled. By default, up to
            100,000.
        seed: 0 by default.
        a_priori: Fixed rankings. With `strata`, a partial order within them.
        temperature: Divides every harmony. By default 1, or the saved model's.
        sheet: A workbook's sheet, if several hold tables.
        range: The cells to read, header included, such as B4:I48.
        columns: Which column has a role, by its heading or its number. Roles include input,
            output, frequency, choice, participant and rating. An empty heading means no column.
        encoding: The file's encoding, unless it is UTF-8, UTF-16 or Windows-1252.
        decimal: What stands before decimals, where no number shows whether 1,234 is above a
            thousand.
        distribution: A file of frequencies, such as Praat's PairDistribution.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.acceptability, **locals()).candidates


def bands(
    data: DataLike,
    cores: Mapping[str, Any],
    *,
    grammar: GrammarLike | None = None,
    grammar_text: str | None = None,
    own_candidates: bool = False,
    inner_fringe: float | None = None,
    outer_fringe: float | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> list[Judgment]:
    """Grade each output by Hayes's strictness bands.

    Args:
        data: Tableaux with their violations or, with a grammar, a word list.
        cores: Each constraint's band, without its fringes.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
        own_candidates: Take a word list's outputs as the only candidates, in place of generated
            ones.
        inner_fringe: Its width, on each side of every core. By default 1.
        outer_fringe: The width of the ?? fringe. By default 1.
        sheet: A workbook's sheet, if several hold tables.
        range: The cells to read, header included, such as B4:I48.
        columns: Which column has a role, by its heading or its number. Roles include input,
            output, frequency, choice, participant and rating. An empty heading means no column.
        encoding: The file's encoding, unless it is UTF-8, UTF-16 or Windows-1252.
        decimal: What stands before decimals, where no number shows whether 1,234 is above a
            thousand.
        distribution: A file of frequencies, such as Praat's PairDistribution.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.bands, **locals()).candidates
