"""Where marks fall, which parses are likely, and samples."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wugd.library.calls import GrammarLike, ModelLike, call
from wugd.library.maxent import input_fields
from wugd.operations.grammars import parse as _parse
from wugd.operations.grammars import tableau as _tableau


def explain(
    grammar: GrammarLike,
    inputs: str | Iterable[str] = (),
    *,
    candidates: Mapping[str, Sequence[str]] | None = None,
    **settings: Any,
) -> _tableau.TableauResult:
    """The tableaux of `wugd.tableau`, with `explanations` of where each mark falls."""
    fields = input_fields(inputs, candidates)
    return call(_tableau.tableau, grammar=grammar, explain=True, **fields, **settings)


def parse(
    model: ModelLike, input: str, output: str | None = None, **settings: Any
) -> _parse.ParseResult:
    """The posterior over an output's parses or, without an output, the best candidates.

    The other settings are `top`, `temperature` and `control`.
    """
    return call(_parse.parse, model=model, input=input, output=output, **settings)


def sample(
    model: ModelLike, inputs: str | Iterable[str] | None = None, count: int = 1, **settings: Any
) -> _parse.SampleResult:
    """Draw `count` outputs for each input. A phonotactic grammar needs none.

    The other settings are `seed`, `temperature` and `control`.
    """
    words = [inputs] if isinstance(inputs, str) else inputs
    return call(_parse.sample, model=model, inputs=words, count=count, **settings)
