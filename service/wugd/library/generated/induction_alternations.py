# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, GrammarLike, Texts
from wugd.operations.induction import alternations as _operations
from wugd.operations.induction.induced import InductionResult


def induce_from_templates(
    data: DataLike,
    grammar: GrammarLike | None = None,
    *,
    grammar_text: str | None = None,
    own_candidates: bool = False,
    save: str | None = None,
    public: bool | None = None,
    passes: int | None = None,
    rate: float | None = None,
    tries: int | None = None,
    faithfulness: float | None = None,
    tagged: float | None = None,
    tiers: Texts | None = None,
    on_tier: float | None = None,
    width: int | None = None,
    keep: float | None = None,
    seed: int | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> InductionResult:
    """On each error, write a random constraint against the wrong winner (Pizzo 2013).

    Args:
        data: Tableaux with their violations or, with a grammar, a word list.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
        own_candidates: Take a word list's outputs as the only candidates, in place of generated
            ones.
        save: Save the model under this name, as its next version.
        public: Let anyone ask it for predictions, without a key. By default, as its last
            version did.
        passes: The most passes through the data. Learning stops after one without an error. By
            default 100.
        rate: The perceptron's step. By default 1.
        tries: Constraints drawn on an error, in search of a new one against the wrong winner.
            By default 10.
        faithfulness: The chance of drawing faithfulness, and not markedness. By default 0.5.
        tagged: The chance of confining faithfulness to one of the grammar's tags, such as
            `stem`. By default 0.5.
        tiers: Terms. By default the vowels, if the chart has a feature `syl`, `syll` or
            `syllabic`.
        on_tier: The chance that markedness is stated on one of the tiers. By default 0.5.
        width: The most segments and edges in a markedness constraint. By default 2.
        keep: The chance of keeping each of their features. By default 0.5.
        seed: For the random numbers. The same seed gives the same result. By default 0.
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
    return call(_operations.induce_from_templates, **locals())


def induce_from_contexts(
    data: DataLike,
    grammar: GrammarLike | None = None,
    *,
    grammar_text: str | None = None,
    own_candidates: bool = False,
    save: str | None = None,
    public: bool | None = None,
    passes: int | None = None,
    rate: float | None = None,
    marks: Literal["penalties", "rewards"] | None = None,
    alternating: Texts | None = None,
    contexts: Texts | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> InductionResult:
    """Construct a constraint for each context in which a feature's value is observed.

    Args:
        data: Tableaux with their violations or, with a grammar, a word list.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
        own_candidates: Take a word list's outputs as the only candidates, in place of generated
            ones.
        save: Save the model under this name, as its next version.
        public: Let anyone ask it for predictions, without a key. By default, as its last
            version did.
        passes: The most passes through the data. Learning stops after one without an error. By
            default 100.
        rate: The perceptron's step. By default 1.
        marks: Penalise the value that was not observed (Pater 2014), or reward the one that was
            (Boersma & Pater 2007). By default penalties.
        alternating: The features that constraints are about. By default those of `gen.change`.
        contexts: As in rules, such as `_ [-voice]`. By default, each feature value of the next
            segment.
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
    return call(_operations.induce_from_contexts, **locals())
