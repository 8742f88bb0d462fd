"""A result's pictures, to change before they are drawn."""

from wugd.plots import Picture
from wugd.presentation import BaseResult


def pictures(result: BaseResult) -> list[Picture]:
    """The pictures that suit a result. A fit has more with `predictions`, and learning with
    `checkpoints`."""
    return result.all_pictures()
