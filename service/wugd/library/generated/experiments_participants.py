# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping

from wugd.library.calls import call
from wugd.library.types import PathOrName
from wugd.operations.experiments import participants as _operations
from wugd.operations.experiments.participants import (
    Admission,
    Participation,
    Receipt,
    Recording,
    Welcome,
)


def show_welcome(
    experiment: str,
) -> Welcome:
    """Give an open experiment's consent form, screening questions and instructions.

    Args:
        experiment: An experiment's name.
    """
    return call(_operations.show_welcome, **locals())


def check_admission(
    experiment: str,
    *,
    recruiter_id: str | None = None,
) -> Admission:
    """Say whether an experiment is open, full or closed, and find a recruiter's id in it.

    Args:
        experiment: An experiment's name.
        recruiter_id: An id to look for. It is not stored.
    """
    return call(_operations.check_admission, **locals())


def join_experiment(
    experiment: str,
    *,
    consent: bool = False,
    screening: Mapping[str, str] | None = None,
    recruiter_id: str | None = None,
    idempotency_key: str | None = None,
) -> Participation:
    """Take part in an open experiment: get a token and trials.

    Args:
        experiment: An experiment's name.
        consent: Must be true.
        screening: An answer to each question, by its name.
        recruiter_id: Only for an experiment that collects one. An id that has joined gets its
            own record again.
        idempotency_key: Random and secret, such as a UUID. Sending it again gives the same
            participant.
    """
    return call(_operations.join_experiment, **locals())


def show_participant(
    participant: str,
) -> Participation:
    """Give a participant's trials again, and say which are answered.

    Args:
        participant: The token that joining gave.
    """
    return call(_operations.show_participant, **locals())


def respond(
    participant: str,
    trial: int,
    choice: str | None = None,
    *,
    ratings: Mapping[str, int] | None = None,
    rt: float | None = None,
) -> Receipt:
    """Answer a trial. The response is on disk before the reply, and is safe to send again.

    Args:
        participant: The token that joining gave.
        trial: The trial's number.
        choice: One of the trial's options, or what was typed. A rating task has none.
        ratings: By option.
        rt: The response time, in milliseconds.
    """
    return call(_operations.respond, **locals())


def get_recording(
    experiment: str,
    audio: str,
    *,
    output: PathOrName | None = None,
) -> Recording:
    """Give a recording. `/experiments/{name}/audio/{audio}` serves the same as a file.

    Args:
        experiment: An experiment's name.
        audio: A recording's id, from a trial.
        output: A file to write it to.
    """
    return call(_operations.get_recording, **locals())
