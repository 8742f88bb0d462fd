# Generated from wugd.operations by `make generate`. Do not edit.

from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.operations.admin import jobs as _operations
from wugd.operations.admin.jobs import DeleteJobResult, JobStatus, ShowJobResult


def list_jobs(
    *,
    state: Literal["queued", "running", "succeeded", "failed", "cancelled"] | None = None,
    limit: int | None = None,
) -> list[JobStatus]:
    """List jobs, newest first.

    Args:
        state: List only the jobs in this state.
        limit: The most jobs to list. By default 100.
    """
    return call(_operations.list_jobs, **locals()).jobs


def show_job(
    job: str,
    *,
    control: Control | None = None,
) -> ShowJobResult:
    """Give a job's state and progress, and its result or the cause of its failure.

    Args:
        job: The ID that submitting it gave.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.show_job, **locals())


def cancel_job(
    job: str,
) -> JobStatus:
    """Stop a job. One that has ended, or has already saved its model, is left as it is.

    Args:
        job: The ID that submitting it gave.
    """
    return call(_operations.cancel_job, **locals())


def delete_job(
    job: str,
) -> DeleteJobResult:
    """Delete a job that has ended, with its result. A model that it saved stays.

    Args:
        job: The ID that submitting it gave.
    """
    return call(_operations.delete_job, **locals())
