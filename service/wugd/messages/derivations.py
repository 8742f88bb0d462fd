"""What serial and stratal grammars add to results."""

from wugd.messages.base import Message


class DerivedForm(Message):
    name: str
    """Of the step, as `step 1`, or of the level."""
    form: str
    """What it gave."""


class Derivation(Message):
    """The likeliest way from an input to one of its outputs."""

    input: str
    output: str
    probability: float
    """Of this derivation alone."""
    steps: list[DerivedForm]


class StepWinner(Message):
    output: str
    next: int | None = None
    """The position of the tableau that it goes on to, from 0. Absent where a derivation ends."""


class DerivationStep(Message):
    """Where a tableau stands in a derivation."""

    word: str
    name: str
    """Of the step, as `step 1`, or of the level."""
    winners: list[StepWinner]
    """With MaxEnt or noise, the candidate that the likeliest output comes by."""
    level: str | None = None
    """With levels, only the constraints named `level:…` count."""


class UnderlyingForm(Message):
    morpheme: str
    form: str
    preference: float
    """Its probability under the weights of `Use` alone."""
