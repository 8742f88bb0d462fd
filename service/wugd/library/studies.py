"""Replications of published studies."""

from pathlib import Path

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import PathOrName
from wugd.operations import study as _study


def study(
    name: str,
    *,
    data: PathOrName | None = None,
    seed: int | None = None,
    control: Control | None = None,
) -> _study.StudyResult:
    """Run a study. `data` is a folder of the public data that it would otherwise download."""
    folder = None if data is None else Path(data)
    return call(_study.study, name=name, files=folder, seed=seed, control=control)
