"""New words from a phonotactic grammar."""

from pydantic import Field

from wugd.errors import InvalidInput
from wugd.formats.words import read_labelled
from wugd.frameworks import Seed
from wugd.models.phonotactics import sample_words
from wugd.operations.base import Context, operation
from wugd.operations.induction.phonotactics.inputs import WithPhonotactics, segmented
from wugd.operations.inputs.data import Upload, source_of
from wugd.presentation import Analysis, Parts, Table, Text, cells

_MAX_DRAWS = 1_000_000


class SamplePhonotacticsRequest(WithPhonotactics):
    count: int = Field(10, ge=1, le=_MAX_DRAWS)
    """How many words to draw."""
    seed: Seed = 0
    """For the random numbers. The same seed gives the same result."""
    shortest: int = Field(1, ge=1, le=1000)
    """In segments."""
    longest: int = Field(1000, ge=1, le=1000)
    """The most segments in a word."""
    distinct: bool = False
    """Give no word twice."""
    exclude: Upload = None
    """A list of words that are not to be drawn, such as the real ones."""


class SamplePhonotacticsResult(Analysis):
    words: list[str]
    """With spaces between their segments."""

    def summary(self) -> str:
        return f"{cells.plural(self.words, 'word')}, drawn at random."

    def present(self) -> Parts:
        yield Table("Words", ({"word": word} for word in self.words))
        yield Text("\n".join(self.words), is_verbatim=True)


@operation(
    SamplePhonotacticsRequest,
    SamplePhonotacticsResult,
    rpc="PhonotacticsService/SamplePhonotactics",
    route="POST /v1/phonotactics/sample",
    command="phonotactics sample MODEL",
    positional="model count",
    scope="predict",
)
def sample_phonotactics(
    request: SamplePhonotacticsRequest, context: Context
) -> SamplePhonotacticsResult:
    """Draw words with a phonotactic grammar's probabilities."""
    model, known = request.load(context), set()
    if request.exclude is not None:
        forms = read_labelled(source_of(request.exclude))
        known = set(segmented(model.grammar, forms, context.control))
    draws = request.count
    while True:
        lengths = request.shortest, request.longest
        drawn = sample_words(model, draws, request.seed, *lengths, context.control)
        words = [
            it for it in (dict.fromkeys(drawn) if request.distinct else drawn) if it not in known
        ]
        if len(words) >= request.count:
            return SamplePhonotacticsResult(words=words[: request.count])
        if draws == _MAX_DRAWS:
            raise InvalidInput(f"count: {draws:,} draws gave only {len(words):,} such words")
        draws = min(4 * draws + 1000, _MAX_DRAWS)
