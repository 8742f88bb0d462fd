"""A participant's way through an experiment: joining, answering and coming back."""

import hmac
import re
import secrets
import unicodedata
from base64 import b32encode
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from random import Random
from typing import Literal

from wugd.errors import InvalidInput, NotFound
from wugd.experiments import trials
from wugd.experiments.experiment import Experiment, load
from wugd.experiments.file import ExperimentFile
from wugd.experiments.trials import Planned, Response
from wugd.messages import listing
from wugd.store import Store
from wugd.store.experiments import Saved
from wugd.store.keys import digest
from wugd.store.participants import Participant, Seated, StoredTrial, unknown

MAX_ARRIVALS = 100_000
ID_LENGTH = 12
"""A token starts with the participant's id, which is no secret. The other 200 bits are."""
_TOKEN = re.compile(r"p[a-z2-7]{51}")
# As in {{%PROLIFIC_PID%}}, %SURVEY_CODE%, ${e://Field/id} and [ID], which many would share.
_PLACEHOLDER = re.compile(r".*[{}].*|%.*%|\[.*\]|<.*>")

Availability = Literal["open", "full", "closed"]


def open_experiment(store: Store, name: str) -> Saved:
    saved = store.experiments.find(name)
    if saved is None or not saved.open:
        raise _not_open(name)
    return saved


def admission(
    store: Store, name: str, recruiter_id: str | None
) -> tuple[ExperimentFile, Availability, str | None]:
    """Whether a newcomer may join, and the token of this recruiter's id, if it has joined."""
    if (saved := store.experiments.find(name)) is None:
        raise _not_open(name)
    file = load(store.experiments, saved.experiment).file
    _check_recruiter_id(file, recruiter_id)
    known = recruiter_id and store.participants.returning(saved.experiment, None, recruiter_id)
    token = _recruits_token(known) if known else None
    if not saved.open:
        return file, "closed", token
    taken = store.participants.places(saved.experiment) if file.max_participants else 0
    return file, "full" if _is_full(file, saved.arrivals, taken) else "open", token


def _is_full(file: ExperimentFile, arrivals: int, places_taken: int) -> bool:
    return arrivals >= MAX_ARRIVALS or places_taken >= (file.max_participants or MAX_ARRIVALS)


def _check_recruiter_id(file: ExperimentFile, recruiter_id: str | None) -> None:
    if recruiter_id is not None and not file.recruiter_id:
        raise InvalidInput("recruiter_id: this experiment does not collect one")
    if _PLACEHOLDER.fullmatch(recruiter_id or ""):
        raise InvalidInput(
            f"recruiter_id: '{recruiter_id:.60}' is a placeholder that the recruiting site has not "
            "filled in"
        )


def join(
    store: Store,
    name: str,
    screening: Mapping[str, str],
    recruiter_id: str | None,
    idempotency_key: str | None,
) -> tuple[str, "Session", list[StoredTrial]]:
    """The token, which is kept nowhere, the session that it opens, and its trials."""
    if (saved := store.experiments.find(name)) is None:
        raise _not_open(name)
    token = _token(saved.experiment, idempotency_key or secrets.token_hex(32))

    def joined(
        who: Participant, stored: list[StoredTrial] | None
    ) -> tuple[str, Session, list[StoredTrial]]:
        is_by_key = token.startswith(who.participant)
        if is_by_key and (who.screening, who.recruiter_id) != (screening, recruiter_id):
            raise InvalidInput("idempotency_key: another participant has joined with it")
        own = _recruits_token(who) or token
        session = Session(store, own, who)
        return own, session, session.trials(stored)

    if not saved.open:
        # One who joined in time, but never got the reply, may still ask for it.
        if who := store.participants.returning(saved.experiment, token[:ID_LENGTH], recruiter_id):
            return joined(who, None)
        raise _not_open(name)
    experiment = load(store.experiments, saved.experiment)
    file = experiment.file
    _check_recruiter_id(file, recruiter_id)
    is_admitted = _admits(file, screening)
    random = Random(secrets.randbits(128))
    fresh = experiment.fresh(random) if is_admitted else []

    def seat(arrival: int, places: Callable[[], dict[int, int]]) -> Seated | None:
        taken = places() if file.shares > 1 or file.max_participants else {}
        if _is_full(file, arrival - 1, sum(taken.values())):
            return None
        share = min(range(1, file.shares + 1), key=lambda k: taken.get(k, 0))
        items = [*experiment.shares[share - 1], *fresh]
        planned = trials.arrange(items, experiment.others, file, random) if is_admitted else {}
        now = datetime.now(UTC)
        participant = Participant(
            participant=token[:ID_LENGTH],
            digest=digest(token),
            experiment=saved.experiment,
            arrival=arrival,
            share=share if is_admitted else None,
            screening=dict(screening),
            recruiter_id=recruiter_id,
            total=len(items) + len(experiment.others) if is_admitted else 0,
            answered=0,
            misses=0,
            joined=now,
            active=now,
        )
        plans = ((number, plan.to_json().decode()) for number, plan in planned.items())
        return participant, [StoredTrial(number, plan, None, None) for number, plan in plans]

    if seated := store.participants.add(saved.experiment, token[:ID_LENGTH], recruiter_id, seat):
        return joined(*seated)
    open_experiment(store, name)
    raise NotFound(f"'{name}' has all the participants that it takes")


class Session:
    """What one token opens. `trial` is the one that it was opened at, if any."""

    def __init__(
        self,
        store: Store,
        token: str,
        participant: Participant | None,
        trial: StoredTrial | None = None,
    ) -> None:
        if participant is None or not _opens(token, participant):
            raise unknown()
        self.participant = participant
        self.experiment: Experiment = load(store.experiments, participant.experiment)
        self._store, self._trial = store.participants, trial

    @classmethod
    def open(cls, store: Store, token: str, trial: int = 0) -> "Session":
        if not _TOKEN.fullmatch(token):
            raise unknown()
        return cls(store, token, *store.participants.find(token[:ID_LENGTH], trial))

    def trials(self, stored: list[StoredTrial] | None = None) -> list[StoredTrial]:
        """In an adaptive experiment, those up to the first unanswered, which is chosen now."""
        who, item_selector = self.participant, self.experiment.item_selector
        own = self._store.trials(who.participant) if stored is None else stored
        if item_selector is None:
            return own
        turn = 1 + sum(trial.response is not None for trial in own)
        so_far = [trial for trial in own if trial.trial <= turn]
        if len(so_far) < turn <= who.total:
            random, frames = Random(secrets.randbits(128)), self.experiment.file.frames
            everyone = partial(self._store.responses, who.experiment)
            item = item_selector.choose(who.participant, own, everyone, random.getrandbits(63))
            plan = trials.present(item, random.choice(frames) if frames else None, random)
            so_far.append(self._store.add_trial(who.participant, turn, plan.to_json().decode()))
        return so_far

    def answer(self, response: Response) -> bool:
        """Store a response to the trial that it was opened at. Whether it was there already."""
        trial = self._trial
        turn = self.participant.answered + 1
        if trial is None or (self.experiment.item_selector and trial.trial > turn):
            raise InvalidInput("trial: this participant has been given no trial with that number")
        plan = Planned.model_validate_json(trial.plan)
        plan.check(response, self.experiment.file.ratings)
        if (earlier := trial.response) is None:
            self.participant, earlier = self._store.answer(
                self.participant.participant,
                trial.trial,
                response.to_json().decode(),
                plan.kind == "check",
                plan.is_missed_by(response.choice),
            )
        if earlier and not response.repeats(Response.model_validate_json(earlier)):
            raise InvalidInput(f"trial {trial.trial} already has another response, which stands")
        return earlier is not None


def _admits(file: ExperimentFile, answers: Mapping[str, str]) -> bool:
    questions = {question.name: question for question in file.screening}
    if unasked := [name for name in answers if name not in questions]:
        raise InvalidInput(f"screening: there is no question named '{unasked[0]:.60}'")
    if unanswered := [name for name in questions if name not in answers]:
        raise InvalidInput(f"screening: there is no answer to {listing(unanswered)}")
    for name, question in questions.items():
        if question.options and answers[name] not in question.options:
            raise InvalidInput(f"screening.{name}: should be one of {listing(question.options)}")
    return all(
        answers[name] in question.accept
        if question.options
        else _as_typed(answers[name]) in map(_as_typed, question.accept)
        for name, question in questions.items()
        if question.accept
    )


def _as_typed(answer: str) -> str:
    """Without its case, extra spaces, unseen marks, or the punctuation of a sentence around it."""
    seen = "".join(it for it in answer.casefold() if unicodedata.category(it) != "Cf")
    # A dash may be a minus, and the rest may tell answers apart, as in C# or 50%.
    marks = {it for it in seen if unicodedata.category(it).startswith("P")} - set("-#%*")
    return " ".join(seen.split()).strip("".join(marks) + " ") or seen


def _token(experiment: str, key: str) -> str:
    """One letter first, and no others but letters and digits, so that spreadsheets leave ids be."""
    signed = hmac.digest(experiment.encode(), key.encode(), "sha256")
    return "p" + b32encode(signed).decode().lower()[:51]


def _recruits_token(who: Participant) -> str | None:
    """It can be made again, so that a recruiter's id resumes on any device."""
    if who.recruiter_id is None:
        return None
    secret = _token(who.experiment, f"{who.digest} {who.recruiter_id}")
    return who.participant + secret[ID_LENGTH:]


def _opens(token: str, who: Participant) -> bool:
    return hmac.compare_digest(who.digest, digest(token)) or hmac.compare_digest(
        _recruits_token(who) or "", token
    )


def _not_open(name: str) -> NotFound:
    return NotFound(f"no open experiment is named '{name:.80}'")
