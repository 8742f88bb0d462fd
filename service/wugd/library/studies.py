"""Replications of published studies."""

from pathlib import Path
from typing import Any

from wugd.library.calls import PathOrName, call
from wugd.operations import study as _study


def study(
    name: str, *, data: PathOrName | None = None, seed: int | None = None, **settings: Any
) -> _study.StudyResult:
    """Run a study. `data` is a folder of the public data that it would otherwise download."""
    folder = None if data is None else Path(data)
    return call(_study.study, name=name, files=folder, seed=seed, **settings)
