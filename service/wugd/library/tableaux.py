"""Tableaux as the core holds them, which the other functions take as data."""

from wugd._core import Control, Tableaux
from wugd.library.calls import call, request
from wugd.library.types import Candidates, GrammarLike, Texts
from wugd.operations import Context
from wugd.operations.grammars import tableau as _tableau


def tableau(
    grammar: GrammarLike,
    inputs: Texts | None = None,
    *,
    candidates: Candidates | None = None,
    ranking: str | None = None,
    control: Control | None = None,
) -> Tableaux:
    """Generate and count for `inputs`, and then for inputs that bring their own `candidates`."""
    fields = {"inputs": inputs, "candidates": candidates, "ranking": ranking}
    return request(_tableau.tableau, grammar=grammar, **fields).generate(Context(control))


def show_tableau(
    grammar: GrammarLike,
    inputs: Texts | None = None,
    *,
    candidates: Candidates | None = None,
    ranking: str | None = None,
    show: Texts = (),
    show_all: bool = False,
    comparative: bool = False,
    control: Control | None = None,
) -> _tableau.TableauResult:
    """Tableaux as the command shows them: of many candidates, the contenders and those in `show`.

    With `comparative`, each winner is compared with its losers.
    """
    return call(_tableau.tableau, **locals())


def explain(
    grammar: GrammarLike,
    inputs: Texts | None = None,
    *,
    candidates: Candidates | None = None,
    control: Control | None = None,
) -> _tableau.TableauResult:
    """The tableaux of `wugd.tableau`, with `explanations` of where each mark falls."""
    return call(_tableau.tableau, explain=True, **locals())
