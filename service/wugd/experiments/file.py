"""The experiment file. Saved experiments keep its text, so what it once allowed must stay valid."""

import re
import unicodedata
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from wugd.errors import TooLarge
from wugd.experiments.adaptive import SIGMA
from wugd.experiments.words import WugDesign
from wugd.frameworks import Seed
from wugd.messages import Message, listing
from wugd.models.names import NAME, NAME_RULE

MAX_CHARACTERS = 5_000_000
MAX_ITEMS = 20_000
MAX_TRIALS = 1000
"""For one participant."""
MAX_OPTIONS = 20

Task = Literal["choice", "typed", "rating"]


def _label(text: str) -> str:
    if not (text := unicodedata.normalize("NFC", text.strip())):
        raise ValueError("it is blank")
    if re.search(r"[\0-\x1f\x7f]", text):
        raise ValueError("it should be one line, without control characters")
    return text


def _name(name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise ValueError(f"'{name:.80}' will not do: an experiment's {NAME_RULE}")
    return name


def _distinct(labels: list[str]) -> list[str]:
    if len(set(labels)) < len(labels):
        repeated = next(label for label in labels if labels.count(label) > 1)
        raise ValueError(f"'{repeated:.60}' is listed twice")
    return labels


def _origin(text: str) -> str:
    """As a browser sends it."""
    origin = text.strip().lower().removesuffix("/")
    if not re.fullmatch(r"\*|https?://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d{1,5})?", origin):
        raise ValueError(f"'{text:.80}' is not an origin, such as https://lab.example, or *")
    return origin.removesuffix(":443" if origin.startswith("https") else ":80")


def _web_address(text: str) -> str:
    if not re.match(r"https?://", text) or not urlsplit(text).hostname:
        raise ValueError("it should be an address that starts with https:// or http://")
    return text


Label = Annotated[str, Field(max_length=500), AfterValidator(_label)]
"""A word, an option or an answer, in one spelling however it was typed."""
Options = Annotated[list[Label], Field(max_length=MAX_OPTIONS), AfterValidator(_distinct)]
Prose = Annotated[str, Field(max_length=50_000)]
"""Plain text, with a blank line between paragraphs."""
Name = Annotated[str, AfterValidator(_name)]
Frame = Annotated[str, Field(max_length=2000)]
Origin = Annotated[str, Field(max_length=255), AfterValidator(_origin)]


class Labels(Message):
    """The words of the participant's page itself, to be translated."""

    agree: Label = "I agree to take part"
    start: Label = "Start"
    next: Label = "Next"
    play: Label = "Play"
    choose: Label = "Which sounds better?"
    write: Label = "Type your answer."
    rate: Label = "How good does each one sound?"
    incomplete: Label = "Please answer before you go on."
    offline: Label = "The connection is lost. Trying again…"
    code: Label = "Your completion code"
    id: Label = "Your participant number"
    leave: Label = "Continue"
    resume: Label = "Go on where I stopped"
    restart: Label = "I have not begun yet"


class Ratings(Message):
    scale: int = Field(7, ge=2, le=11)
    """Ratings run from 1 to this."""
    low: Label = "very bad"
    high: Label = "very good"
    required: bool = False
    """Whether a choice needs them too. A rating task always does."""


class Question(Message):
    name: Annotated[str, Field(pattern=r"^\w{1,40}$")]
    question: Prose
    options: Options = []
    """Without any, the answer is typed."""


class Screening(Question):
    accept: Options = []
    """The answers that admit a participant; by default, all."""

    @model_validator(mode="after")
    def _accepts_options(self) -> Self:
        if unknown := [a for a in self.accept if self.options and a not in self.options]:
            raise ValueError(f"it accepts {listing(unknown)}, which its options do not offer")
        return self


class Ending(Message):
    message: Prose = "Thank you."
    code: Label | None = None
    redirect: Annotated[Label, AfterValidator(_web_address)] | None = None
    """`{participant}` and `{recruiter_id}` in it stand for their values."""


class Item(Message):
    input: Label
    options: Options = Field(default_factory=list)
    """By default, the model's candidates."""
    task: Task | None = None
    frame: Frame | None = None
    audio: Label | None = None
    option_audio: dict[Label, Label] = Field(default_factory=dict)
    condition: Label | None = None
    share: int | None = Field(None, ge=1)


class Check(Item):
    answer: Label


class DesignFile(WugDesign):
    """A design as it is written, where `lexicon` and `ngrams` may name files."""

    files: dict[Literal["lexicon", "ngrams"], Label] = {}

    @model_validator(mode="before")
    @classmethod
    def _set_files_apart(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        files = {k: given[k] for k in ("lexicon", "ngrams") if isinstance(given.get(k), str)}
        return {k: value for k, value in given.items() if k not in files} | {"files": files}


class Words(DesignFile):
    """Items that are generated."""

    fresh: bool = True
    """Whether each participant gets a batch of their own. An adaptive experiment has one pool."""
    batches: int | None = Field(None, ge=1, le=1000)
    """How many make up the list that all share: by default 1, or 100 for an adaptive pool."""
    seed: Seed = 0
    """For that list."""


class Adaptive(Message):
    trials: int = Field(ge=1, le=MAX_TRIALS)
    """How many items each participant gets."""
    rivals: list[Label] = Field([], max_length=15)
    """Models to tell from the experiment's. Without any, the aim is its weights."""
    sigma: float = Field(SIGMA, ge=1e-3, le=1e3)


class ExperimentFile(Message):
    name: Name | None = None
    model: Label
    title: Label = "Experiment"
    language: str = Field("en", pattern=r"^[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8}){0,5}$")
    direction: Literal["ltr", "rtl"] | None = None
    consent: Prose = Field(min_length=1)
    instructions: Prose = ""
    labels: Labels = Field(default_factory=Labels)
    screening: list[Screening] = Field([], max_length=50)

    task: Task = "choice"
    frames: list[Frame] = Field([], max_length=MAX_TRIALS)
    ratings: Ratings | None = None
    shuffle: bool = True
    shares: int = Field(1, ge=1, le=1000)
    items: list[Item] = Field([], max_length=MAX_ITEMS)
    words: Words | None = None
    adaptive: Adaptive | None = None
    fillers: list[Item] = Field([], max_length=MAX_TRIALS)
    checks: list[Check] = Field([], max_length=MAX_TRIALS)
    allowed_misses: int = Field(0, ge=0)

    completion: Ending = Field(default_factory=Ending)
    screened_out: Ending = Field(default_factory=Ending)
    max_participants: int | None = Field(None, ge=1)
    recruiter_id: Label | None = None
    origins: list[Origin] = Field([], max_length=100)

    @classmethod
    def parse(cls, text: str) -> Self:
        if len(text) > MAX_CHARACTERS:
            raise TooLarge(f"it is longer than the limit of {MAX_CHARACTERS:,} characters")
        return cls.from_toml(text)

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        _distinct([question.name for question in self.screening])
        if not self.items and not self.words:
            raise ValueError("it has no items: list [[items]], or generate them with [words]")
        if self.adaptive and self.shares > 1:
            raise ValueError("an adaptive experiment has one pool, and no shares")
        if self.words and self.adaptive:
            self.words.fresh, self.words.batches = False, self.words.batches or 100
        if self.words and self.words.fresh and (self.words.batches or self.words.seed):
            raise ValueError("words: batches and seed go with fresh = false")
        if self.ratings is None and "rating" in {self.task, *(i.task for i in self.listed)}:
            self.ratings = Ratings()
        redirects = f"{self.completion.redirect} {self.screened_out.redirect}"
        if "{recruiter_id}" in redirects and not self.recruiter_id:
            raise ValueError("a redirect uses {recruiter_id}, but recruiter_id is not set")
        return self

    @property
    def listed(self) -> list[Item]:
        return [*self.items, *self.fillers, *self.checks]

    @property
    def models(self) -> list[str]:
        """The models that it names: each a file, a saved name or a bundled name."""
        phonotactics = self.words.phonotactics if self.words else None
        return list(filter(None, [self.model, *self.rivals, phonotactics]))

    @property
    def rivals(self) -> list[str]:
        return self.adaptive.rivals if self.adaptive else []

    @property
    def attachments(self) -> list[str]:
        """The names of all the other files that it needs."""
        return [*self.recordings, *(self.words.files.values() if self.words else ())]

    @property
    def recordings(self) -> list[str]:
        """The names of its audio files."""
        names = (name for item in self.listed for name in (item.audio, *item.option_audio.values()))
        return list(dict.fromkeys(filter(None, names)))
