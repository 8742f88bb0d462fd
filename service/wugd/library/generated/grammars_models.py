# Generated from wugd.operations by `make generate`. Do not edit.

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import ModelLike, PathOrName
from wugd.operations.grammars import models as _operations
from wugd.operations.grammars.models import ModelSummary, ShowModelResult


def show_model(
    model: ModelLike,
    *,
    control: Control | None = None,
) -> ShowModelResult:
    """Give a model's weights, its versions and how it was fitted.

    Args:
        model: A bundled or saved name, or one version, as `L@2`.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.show_model, **locals())


def list_models() -> list[ModelSummary]:
    """List the bundled models, and the newest version of each saved one."""
    return call(_operations.list_models, **locals()).models


def export_model(
    model: ModelLike,
    *,
    output: PathOrName | None = None,
    control: Control | None = None,
) -> str:
    """Give a model as one self-contained file.

    Args:
        model: A bundled or saved name, or one version, as `L@2`.
        output: A file to write it to.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.export_model, **locals()).text
