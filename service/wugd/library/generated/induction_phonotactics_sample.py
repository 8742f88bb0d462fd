# Generated from wugd.operations by `make generate`. Do not edit.

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, ModelLike
from wugd.operations.induction.phonotactics import sample as _operations
from wugd.operations.induction.phonotactics.sample import SamplePhonotacticsResult


def sample_phonotactics(
    model: ModelLike | None = None,
    count: int | None = None,
    *,
    ucla_grammar: DataLike | None = None,
    features: DataLike | None = None,
    projections: DataLike | None = None,
    seed: int | None = None,
    shortest: int | None = None,
    longest: int | None = None,
    distinct: bool = False,
    exclude: DataLike | None = None,
    control: Control | None = None,
) -> SamplePhonotacticsResult:
    """Draw words with a phonotactic grammar's probabilities.

    Args:
        model: A saved name, or one version, as `L@2`.
        count: How many words to draw. By default 10.
        ucla_grammar: A grammar file of the UCLA learner, in place of `model`.
        features: Its feature chart.
        projections: Its tiers.
        seed: For the random numbers. The same seed gives the same result. By default 0.
        shortest: In segments. By default 1.
        longest: The most segments in a word. By default 1,000.
        distinct: Give no word twice.
        exclude: A list of words that are not to be drawn, such as the real ones.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.sample_phonotactics, **locals())
