"""The experiment file. Saved experiments keep its text, so what it once allowed must stay valid."""

import re
import unicodedata
from collections.abc import Callable
from difflib import get_close_matches
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from wugd.errors import InvalidInput, TooLarge
from wugd.experiments.adaptive import SIGMA
from wugd.experiments.words import OR_JUST_ONE, Cell, WugDesign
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


def _heading(name: str) -> str:
    if not re.fullmatch(r"\w{1,40}", name):
        raise ValueError("it heads a column, so it should be up to 40 letters, digits or _")
    return name


def _language(tag: str) -> str:
    """A browser would pass over a language's name, and so set Hebrew from the left."""
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8}){0,5}", tag):
        raise ValueError(f"it should be a tag, such as he or pt-BR, not {tag!r:.60}")
    return tag.replace("_", "-")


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


def _filling(*names: str) -> AfterValidator:
    """A misspelt placeholder would be shown as it stands."""

    def check(text: str) -> str:
        for found in re.finditer(r"{ *[^\W\d]\w* *}", text):
            if found[0][1:-1] not in names:
                known = " or ".join(f"{{{name}}}" for name in names)
                raise ValueError(f"{found[0]:.60} stands for nothing; write {known}")
        return text

    return AfterValidator(check)


Label = Annotated[str, Field(max_length=500), AfterValidator(_label)]
"""A word, an option or an answer, in one spelling however it was typed."""
Options = Annotated[list[Label], Field(max_length=MAX_OPTIONS), AfterValidator(_distinct)]
Prose = Annotated[str, Field(max_length=50_000)]
"""Plain text, with a blank line between paragraphs."""
Name = Annotated[str, AfterValidator(_name)]
Frame = Annotated[str, Field(max_length=2000), _filling("input")]
Redirect = Annotated[Label, AfterValidator(_web_address), _filling("participant", "recruiter_id")]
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
    unplayable: Label = "This browser cannot play the recordings. Please try another."
    code: Label = "Your completion code"
    id: Label = "Your participant number"
    leave: Label = "Continue"
    resume: Label = "Go on where I stopped"
    restart: Label = "I have not begun yet"
    waiting: Label = "Waiting for the server…"
    recruiter: Label = "Please type your ID from the site that sent you here. The link lacks it."
    closed: Label = "This experiment is not open."
    full: Label = "This experiment is full. Thank you for your interest."
    deleted: Label = "Your answers have been deleted, so the test cannot go on."
    failed: Label = "Something went wrong. Please reload the page."


class Ratings(Message):
    scale: int = Field(7, ge=2, le=11)
    """Ratings run from 1 to this."""
    low: Label = "very bad"
    high: Label = "very good"
    required: bool = False
    """Whether a choice needs them too. A rating task always does."""


class Question(Message):
    name: Annotated[str, AfterValidator(_heading)]
    question: Prose
    options: Options = []
    """Without any, the answer is typed."""


class Screening(Question):
    accept: Annotated[Options, OR_JUST_ONE] = []
    """The answers that admit a participant; by default, all."""

    @model_validator(mode="after")
    def _accepts_options(self) -> Self:
        if unknown := [a for a in self.accept if self.options and a not in self.options]:
            raise ValueError(f"it accepts {listing(unknown)}, which its options do not offer")
        return self


class Ending(Message):
    message: Prose = "Thank you."
    code: Label | None = None
    redirect: Redirect | None = None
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

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_word(cls, given: object) -> object:
        return {"input": given} if isinstance(given, str) else given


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


class _Unchecked(Message):
    model_config = ConfigDict(extra="allow")


_TABLES: dict[str, type[Message]] = {
    "labels": Labels,
    "screening": Screening,
    "ratings": Ratings,
    "items": Item,
    "fillers": Item,
    "checks": Check,
    "words": Words,
    "cells": Cell,
    "adaptive": Adaptive,
    "completion": Ending,
    "screened_out": Ending,
}


def _check_keys(table: object, kind: type[Message], place: str) -> None:
    """With advice on the two commonest slips: a misspelt key, and one below a table's heading."""
    known = list(kind.model_fields)
    if not isinstance(table, dict):
        if kind is not Item:
            raise InvalidInput(f"{place}: it should be a table, with keys among {listing(known)}")
        return
    for key, value in table.items():
        if key not in known:
            close = get_close_matches(key[:100].lower(), known, n=1)
            advice = f"did you mean {close[0]}?" if close else f"there are {listing(known, 30)}"
            if key in ExperimentFile.model_fields:
                advice = "if it is the experiment's, move it above the first heading in brackets"
            raise InvalidInput(f"{place}.{key:.100}: there is no such key; {advice}".lstrip("."))
        if inner := _TABLES.get(key):
            rows = enumerate(value) if isinstance(value, list) else [(None, value)]
            for k, row in rows:
                _check_keys(row, inner, f"{place}.{key}{'' if k is None else [k]}".lstrip("."))


class ExperimentFile(Message):
    name: Name | None = None
    model: Label
    title: Label = "Experiment"
    language: Annotated[str, AfterValidator(_language)] = "en"
    direction: Literal["ltr", "rtl"] | None = None
    consent: Prose = Field(min_length=1)
    instructions: Prose = ""
    labels: Labels = Field(default_factory=Labels)
    screening: list[Screening] = Field([], max_length=50)

    task: Task = "choice"
    frames: Annotated[list[Frame], OR_JUST_ONE] = Field([], max_length=MAX_TRIALS)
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
    origins: Annotated[list[Origin], OR_JUST_ONE] = Field([], max_length=100)

    @classmethod
    def parse(cls, text: str, items_in: Callable[[str], object]) -> Self:
        """`items_in` gives the rows of a table that stands in place of a list."""
        if len(text) > MAX_CHARACTERS:
            raise TooLarge(f"it is longer than the limit of {MAX_CHARACTERS:,} characters")
        written = dict(_Unchecked.from_toml(text))
        tables = [
            key for key in ("items", "fillers", "checks") if isinstance(written.get(key), str)
        ]
        _check_keys({key: it for key, it in written.items() if key not in tables}, cls, "")
        written |= {key: items_in(written[key]) for key in tables}
        return cls.checked(written)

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
        self._check_words_are_given()
        redirects = f"{self.completion.redirect} {self.screened_out.redirect}"
        if "{recruiter_id}" in redirects and not self.recruiter_id:
            raise ValueError("a redirect uses {recruiter_id}, but recruiter_id is not set")
        return self

    def _check_words_are_given(self) -> None:
        """Options show a word by themselves, but a typed answer has none."""
        generated = [Item(input="word")] if self.words else []
        unheard = [it for it in [*self.listed, *generated] if not it.audio and it.frame is None]
        if any((item.task or self.task) == "typed" for item in unheard):
            for position, frame in enumerate(self.frames):
                if "{input}" not in frame:
                    raise ValueError(
                        f"frames[{position}]: it has no {{input}}, so the word of a typed answer "
                        "would be neither shown nor heard"
                    )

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
