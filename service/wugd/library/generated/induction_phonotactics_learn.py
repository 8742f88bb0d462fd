# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, Texts
from wugd.operations.induction.phonotactics import learn as _operations
from wugd.operations.induction.phonotactics.learn import LearnPhonotacticsResult


def learn_phonotactics(
    data: DataLike | None = None,
    features: DataLike | None = None,
    *,
    words: Texts | None = None,
    save: str | None = None,
    public: bool | None = None,
    types: bool = False,
    by_frequency: bool = False,
    selection: Literal["gain", "accuracy"] | None = None,
    grams: int | None = None,
    complements: bool | None = None,
    tiers: Texts | None = None,
    discover: int | None = None,
    tier_grams: int | None = None,
    sigma: float | None = None,
    min_gain: float | None = None,
    term_cost: float | None = None,
    handicap: float | None = None,
    max_constraints: int | None = None,
    projections: DataLike | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> LearnPhonotacticsResult:
    """Learn which sequences of natural classes a word list avoids, and how strongly.

    Args:
        data: A word list, in place of `words`.
        features: The feature chart. By default, the words are read as IPA, with the built-in
            features.
        words: With spaces between all their segments, or with none.
        save: Save the model under this name, as its next version.
        public: Let anyone ask it for predictions, without a key. By default, as its last
            version did.
        types: Count each distinct word once, whatever its counts and repeats.
        by_frequency: Take every count and repeat as an observation, even if they look like
            token frequencies.
        selection: By likelihood gained, or by Hayes and Wilson's O/E thresholds and generality.
            By default gain.
        grams: The most classes in a constraint on adjacent segments. By default 3.
        complements: Let one class of a constraint be all the segments outside a natural class.
        tiers: Each by the signed features of its segments, such as `-sonorant,-continuant`.
        discover: The most tiers to discover. By default 3; none if any is given, or with
            `accuracy`.
        tier_grams: The most classes in a constraint on one of `tiers`, or on a discovered one.
            By default 2.
        sigma: The Gaussian prior's standard deviation: by default 3, or 1 with `accuracy`. With
            large counts the default is lowered, so that similar constraints share their weight.
        min_gain: The least log likelihood that a constraint must promise. By default 0.
        term_cost: Taken from a constraint's gain for each of its classes and edges. By default
            2.
        handicap: Divides the gain of a trigram, and of a constraint with a complement. By
            default 1.5.
        max_constraints: Stop at this many constraints. By default 400.
        projections: Tiers, in the UCLA learner's file.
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
    return call(_operations.learn_phonotactics, **locals())
