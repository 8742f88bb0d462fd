# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike
from wugd.operations.induction.pairs import learn as _operations
from wugd.operations.induction.pairs.report import LearnAlternationsResult


def learn_alternations(
    data: DataLike,
    *,
    save: str | None = None,
    public: bool | None = None,
    max_constraints: int | None = None,
    max_changes: int | None = None,
    sigma: float | None = None,
    tokens: bool = False,
    listed: bool = False,
    features: DataLike | None = None,
    tag: str | None = None,
    base: str | None = None,
    derived: str | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> LearnAlternationsResult:
    """Learn a MaxEnt grammar that inflects new words, from bases and their derived forms.

    Args:
        data: Bases with their derived forms: pairs, UniMorph's triples, or a table of
            paradigms.
        save: Save the model under this name, as its next version.
        public: Let anyone ask it for predictions, without a key. By default, as its last
            version did.
        max_constraints: Stop at this many constraints. With 100, the grammar is easier to read.
            By default 1,000.
        max_changes: Keep this many of the most frequent changes. By default 500.
        sigma: The Gaussian prior's standard deviation. By default, held-out words choose it.
        tokens: Count a pair as often as its frequency says. By default each base counts once,
            and frequencies only share it among its forms.
        listed: Store each base's most frequent form, so that known words keep theirs.
        features: The feature chart. Without it, the words are read as IPA.
        tag: In UniMorph's triples, the tag of the derived forms, such as `V;PST`.
        base: The heading of the bases' column or, in triples, their tag in place of the lemma.
        derived: The heading of the derived forms' column.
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
    return call(_operations.learn_alternations, **locals())
