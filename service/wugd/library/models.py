"""Loading, saving and listing grammars and models."""

from wugd.grammar import Grammar
from wugd.library.calls import GrammarLike, ModelLike, call, open_grammar, open_model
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


def list_models() -> list[_models.ModelSummary]:
    """The bundled models, and the newest version of each saved one."""
    return call(_models.list_models).models


def show_model(model: ModelLike) -> _models.ShowModelResult:
    """A model's weights, its versions and how it was fitted."""
    return call(_models.show_model, model=model)


def export_model(model: ModelLike) -> str:
    """The text of one self-contained model file."""
    return call(_models.export_model, model=model).text


def delete_model(name: str) -> _models.DeleteModelResult:
    """Delete all versions of a saved model, or one, as "L@2"."""
    return call(_models.delete_model, model=name)
