"""From the file's items to one participant's trials."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from random import Random
from typing import Annotated, Literal
from unicodedata import normalize

from pydantic import Field
from pydantic_core import from_json

from wugd.errors import InvalidInput, at
from wugd.experiments import choices
from wugd.experiments.file import MAX_OPTIONS, Check, ExperimentFile, Item, Label, Ratings, Task
from wugd.experiments.matching import Matcher
from wugd.formats.forms import letters
from wugd.grammar import Grammar
from wugd.messages import Message, Option, listing
from wugd.models import Model

Kind = Literal["item", "filler", "check"]
_MOST_OFFERED, _PLAUSIBLE = 4, 0.1
_LIKELIEST = 20
"""How many of the model's outputs are kept, to give a typed or rated form its probability."""


class Response(Message):
    choice: Label | None = None
    """One of the trial's options, or what was typed. A rating task has none."""
    ratings: Annotated[dict[Label, int], Option(value="OPTION=N")] = Field(
        {}, max_length=MAX_OPTIONS
    )
    """By option."""
    rt: float | None = Field(None, ge=0, le=1e10)
    """The response time, in milliseconds."""

    def repeats(self, other: "Response") -> bool:
        return (self.choice, self.ratings) == (other.choice, other.ratings)


class Planned(Message):
    """A trial as it is stored, with all that the participant is not shown."""

    kind: Kind
    task: Task
    input: str
    options: list[str]
    """In the order shown."""
    frame: str | None = None
    audio: str | None = None
    option_audio: dict[str, str] = Field(default_factory=dict)
    condition: str | None = None
    predictions: dict[str, float] = Field(default_factory=dict)
    answer: str | None = None

    def check(self, response: Response, scale: Ratings | None) -> None:
        choice, ratings = response.choice, response.ratings
        if self.task == "choice" and choice not in self.options:
            raise InvalidInput(f"choice: should be one of the options, {listing(self.options)}")
        if self.task == "typed" and choice is None:
            raise InvalidInput("choice: should be the answer that was typed")
        if self.task == "rating" and choice is not None:
            raise InvalidInput("choice: this trial takes only ratings")
        if scale is None or self.task == "typed":
            if ratings:
                raise InvalidInput("ratings: this trial takes none")
            return
        for option, rating in ratings.items():
            if option not in self.options:
                raise InvalidInput(f"ratings: '{option:.60}' is not one of the options")
            if not 1 <= rating <= scale.scale:
                raise InvalidInput(f"ratings.{option}: should be from 1 to {scale.scale}")
        if (scale.required or self.task == "rating") and len(ratings) < len(self.options):
            raise InvalidInput(f"ratings: one is needed for each of {listing(self.options)}")

    def is_missed_by(self, choice: str | None) -> bool:
        """Whether it is a check, and this is not its answer."""
        if self.answer is None or choice == self.answer:
            return False
        return self.task != "typed" or letters(choice or "") != letters(self.answer)


def prepare(
    items: Sequence[Item], kind: Kind, task: Task, model: Model, audio: Mapping[str, str]
) -> list[Planned]:
    """Give items their options and predictions. `audio` has the id of each recording."""
    planned = [
        Planned(
            kind=kind,
            task=item.task or task,
            input=item.input,
            options=item.options,
            frame=item.frame,
            audio=item.audio and audio[item.audio],
            option_audio={option: audio[name] for option, name in item.option_audio.items()},
            condition=item.condition,
            answer=item.answer if isinstance(item, Check) else None,
        )
        for item in items
    ]
    try:
        _complete(planned, model)
    except InvalidInput:
        # All at once is quick, but one at a time finds the place.
        for position, trial in enumerate(planned):
            with at(f"{kind}s[{position}], '{trial.input:.60}'"):
                _complete([trial], model)
        raise
    return planned


def _offered(model: Model, words: list[str]) -> list[list[str]]:
    """All the candidates or, since rewrites make many absurd ones, the few likeliest."""
    if isinstance(model.source, Grammar) and model.source.compiled.rewrites:
        found = model.predict(words, (), None, None, None).top(_MOST_OFFERED)
        ranked = (enumerate(own["candidates"]) for own in from_json(found.json(False)))
        return [
            [it["output"] for rank, it in own if rank < 2 or it["probability"] >= _PLAUSIBLE]
            for own in ranked
        ]
    return list(map(Matcher.of(model.source, words, None).candidates, words))


def _complete(planned: list[Planned], model: Model) -> None:
    if bare := [trial for trial in planned if not trial.options and trial.task != "typed"]:
        with at("it lists no options, and the model has none to give"):
            offered = _offered(model, [trial.input for trial in bare])
        for trial, forms in zip(bare, offered, strict=True):
            # A choice arrives composed, whereas a candidate is spliced from pieces.
            trial.options = [normalize("NFC", form) for form in forms]
    for trial in planned:
        _check(trial)
    # Fillers and checks may be any text, which the model need not be able to read.
    items = [trial for trial in planned if trial.kind == "item"]
    forced = [trial for trial in items if trial.task == "choice"]
    predicted = choices.predictions(model, [(trial.input, trial.options) for trial in forced])
    for trial, probabilities in zip(forced, predicted, strict=True):
        trial.predictions = dict(zip(trial.options, probabilities, strict=True))
    if free := [trial for trial in items if trial.task != "choice"]:
        found = model.predict([trial.input for trial in free], (), None, _LIKELIEST, None)
        for trial, own in zip(free, from_json(found.top(_LIKELIEST).json(False)), strict=True):
            trial.predictions = {c["output"]: c["probability"] for c in own["candidates"]}


def _check(trial: Planned) -> None:
    if trial.task == "typed" and trial.options:
        raise InvalidInput('a typed answer has no options; to offer them, give it task = "choice"')
    if trial.task == "choice" and len(trial.options) < 2:
        raise InvalidInput("a choice needs at least two options")
    if len(trial.options) > MAX_OPTIONS:
        raise InvalidInput(f"it has {len(trial.options):,} candidates; list the options to show")
    if trial.option_audio and trial.option_audio.keys() != set(trial.options):
        raise InvalidInput(f"option_audio needs a recording for each of {listing(trial.options)}")
    if trial.answer and trial.task == "rating":
        raise InvalidInput('a check has a right answer, so give it task = "choice" or "typed"')
    if trial.answer and trial.options and trial.answer not in trial.options:
        raise InvalidInput(f"its answer should be one of {listing(trial.options)}")


def option_warnings(items: Sequence[Item], model: Model) -> list[str]:
    """A form that the grammar would not generate may be meant, or may be a slip."""
    listed = [item for item in items if item.options]
    matcher = choices.matcher_for(model.source, (item.input for item in listed))
    foreign = [
        f"'{option:.60}' for '{item.input:.60}'"
        for item in listed
        if matcher and len(matcher.candidates(item.input)) > 1
        for option in item.options
        if matcher.form(item.input, option) is None
    ]
    warning = (
        f"The model does not generate {listing(foreign, 5)}; such options are scored as they are."
    )
    return [warning] if foreign else []


def share_out(items: Sequence[Item], shares: int) -> list[list[int]]:
    """The items of each share. Those that name none are dealt in turn, condition by condition."""
    dealt: list[list[int]] = [[] for _ in range(shares)]
    by_condition: dict[str | None, list[int]] = {}
    for position, item in enumerate(items):
        if item.share is None:
            by_condition.setdefault(item.condition, []).append(position)
        elif item.share > shares:
            raise InvalidInput(
                f"items[{position}].share: it is {item.share}, but shares = {shares}"
            )
        else:
            dealt[item.share - 1].append(position)
    turns = cycle(dealt)
    for positions in by_condition.values():
        for position in positions:
            next(turns).append(position)
    if items and [] in dealt:
        raise InvalidInput(f"shares: share {dealt.index([]) + 1} of {shares} would have no items")
    return [sorted(share) for share in dealt]


def arrange(
    items: Sequence[Planned | None], others: Sequence[Planned], file: ExperimentFile, random: Random
) -> dict[int, Planned]:
    """Trials by their number, from 1. An item that is yet to be chosen keeps its number free."""
    order = list(items)
    if file.shuffle:
        random.shuffle(order)
    for other in others:
        order.insert(random.randint(0, len(order)), other)
    frames = cycle(random.sample(file.frames, len(file.frames)) or [None])
    return {
        number: present(trial, next(frames), random)
        for number, trial in enumerate(order, 1)
        if trial is not None
    }


def present(trial: Planned, frame: str | None, random: Random) -> Planned:
    """With its options in a random order, and in `frame` unless it has its own."""
    frame = frame if trial.frame is None else trial.frame
    options = random.sample(trial.options, len(trial.options))
    shown = frame and frame.replace("{input}", trial.input)
    return trial.model_copy(update={"options": options, "frame": shown})
