"""Loading, saving and deleting grammars and models."""

from wugd.grammar import Grammar
from wugd.library.calls import call
from wugd.library.opening import open_grammar, open_model
from wugd.library.types import GrammarLike, ModelLike
from wugd.models import Model
from wugd.operations import Context
from wugd.operations.grammars import models as _models


def load_grammar(grammar: GrammarLike) -> Grammar:
    """A grammar from a file, a saved model or a bundled name."""
    return Context().grammar(open_grammar(grammar))


def load_model(model: ModelLike) -> Model:
    """A model from a file, a saved name or a bundled name."""
    return Context().model(open_model(model))


def save_model(name: str, model: ModelLike, *, public: bool | None = None) -> _models.ModelSummary:
    """Save a model, or import one from a file, as the next version of `name`."""
    return call(_models.save_model, model=name, text=load_model(model), public=public)


def delete_model(name: str) -> _models.DeleteModelResult:
    """Delete all versions of a saved model, or one, as "L@2"."""
    return call(_models.delete_model, model=name)
