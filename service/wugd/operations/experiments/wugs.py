"""Wug words for a design, and the pools of items that other questions of design start from."""

from typing import Annotated

from pydantic import Field

from wugd import formats
from wugd.errors import InvalidInput, TooLarge
from wugd.experiments.words import MAX_BATCH, Wug, WugDesign, WugMaker, read_ngrams
from wugd.frameworks import Seed
from wugd.grammar import Grammar, ipa_grammar
from wugd.messages import Message, Option
from wugd.models import Model, NamedModel
from wugd.operations.base import Context, operation
from wugd.operations.inputs.data import Upload, WithGrammar, source_of
from wugd.presentation import Analysis, Parts, Table, cells

POOL_SIZE = 2000
"""About how many words stand for all that a design can draw."""
MAX_TRIALS_EACH = 10_000


class WithDesign(Message):
    design: Annotated[WugDesign | None, Option(value="FILE|NAME")] = None
    """The cells that the words fill."""
    lexicon: Upload = None
    """A word list, which adds to the design's `lexicon`."""
    ngrams: Upload = None
    """Rows of an n-gram and its count, in place of the design's."""
    seed: Seed = 0
    """For the random numbers. The same seed gives the same result."""

    def maker(self, grammar: Grammar, context: Context) -> WugMaker:
        design = (self.design or WugDesign()).model_copy()
        if self.lexicon is not None:
            words = formats.read_inputs(source_of(self.lexicon), grammar.allomorphs)
            design.lexicon = [*design.lexicon, *words]
        if self.ngrams is not None:
            design.ngrams = read_ngrams(source_of(self.ngrams))
        like = context.model(design.phonotactics) if design.phonotactics else None
        return WugMaker(grammar, design, like, context.control)


class WugsRequest(WithGrammar, WithDesign):
    batches: int = Field(1, ge=1)
    """One for each participant. A word never comes twice in a batch, but may in two."""


class Batch(Message):
    words: list[Wug]


class WugsResult(Analysis):
    batches: list[Batch]
    warnings: list[str]

    def summary(self) -> str:
        words = cells.plural(sum(len(it.words) for it in self.batches), "word")
        return f"{words}, in {cells.plural(self.batches, 'batch', 'batches')}."

    def present(self) -> Parts:
        rows = (
            {"input": wug.word, "cell": wug.cell, "batch": number}
            for number, batch in enumerate(self.batches, 1)
            for wug in batch.words
        )
        batches = {"Batch": "batch"} if len(self.batches) > 1 else {}
        yield Table("Words", rows, {"Word": "input", "Cell": "cell", **batches})


@operation(
    WugsRequest,
    WugsResult,
    rpc="DesignService/Wugs",
    route="POST /v1/design/wugs",
    command="design wugs GRAMMAR",
    positional="grammar design",
)
def wugs(request: WugsRequest, context: Context) -> WugsResult:
    """Draw words that resemble a lexicon, are not in it, and fill a design's cells.

    They are made of the grammar's segments. With no grammar, the lexicon is read as IPA.
    """
    maker = request.maker(request.load_grammar(context) or ipa_grammar(), context)
    if (total := maker.size * request.batches) > MAX_BATCH:
        raise TooLarge(f"batches: that makes {total:,} words; the limit is {MAX_BATCH:,}")
    drawn = (maker.batch(request.seed, n, context.control) for n in range(request.batches))
    return WugsResult(batches=[Batch(words=words) for words in drawn], warnings=maker.warnings)


class WithPool(WithDesign):
    model: NamedModel
    """A bundled or saved name, or one version, as `L@2`."""
    items: Annotated[list[str], Option(value="FILE")] = []
    """The inputs that may be asked, in place of a design."""
    trials_each: int | None = Field(None, ge=1, le=MAX_TRIALS_EACH)
    """Of one participant. By default, a batch of the design, or all the items."""

    def pool(self, model: Model, context: Context) -> tuple[list[str], int]:
        """The items, each as often as it is drawn, and the trials of one participant."""
        is_designed = any(it is not None for it in (self.design, self.lexicon, self.ngrams))
        if is_designed == bool(self.items):
            raise InvalidInput("give items or a design, and not both")
        if self.items:
            return self.items, self.trials_each or len(self.items)
        maker = self.maker(model.grammar, context)
        numbers = range(max(1, POOL_SIZE // maker.size))
        batches = (maker.batch(self.seed, number, context.control) for number in numbers)
        return [wug.word for batch in batches for wug in batch], self.trials_each or maker.size
