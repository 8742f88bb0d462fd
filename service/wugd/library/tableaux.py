"""Tableaux as the core holds them, which the other functions take as data."""

from wugd._core import Control, Tableaux
from wugd.library.calls import call, request
from wugd.library.types import Candidates, GrammarLike, Texts
from wugd.operations import Context
from wugd.operations.grammars import tableau as _tableau


def tableau(
    grammar: GrammarLike,
    inputs: Texts = (),
    *,
    candidates: Candidates | None = None,
    control: Control | None = None,
) -> Tableaux:
    """Generate and count for `inputs`, and then for inputs that bring their own `candidates`."""
    asked = request(_tableau.tableau, grammar=grammar, inputs=inputs, candidates=candidates)
    return asked.generate(Context(control))


def explain(
    grammar: GrammarLike,
    inputs: Texts = (),
    *,
    candidates: Candidates | None = None,
    control: Control | None = None,
) -> _tableau.TableauResult:
    """The tableaux of `wugd.tableau`, with `explanations` of where each mark falls."""
    return call(_tableau.tableau, explain=True, **locals())
