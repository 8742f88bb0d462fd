"""Long operations as jobs, which `wugd worker` or `wugd serve` runs."""

from collections.abc import Iterator
from time import monotonic
from typing import Any

from wugd import errors
from wugd.library.calls import call, request
from wugd.operations import Context
from wugd.operations.admin import jobs as _jobs


def submit_job(
    operation: str, /, *, idempotency_key: str | None = None, **fields: Any
) -> _jobs.JobStatus:
    """Queue an operation with its request's fields, as `submit_job("fit", data=path, sigma=10)`.

    Files are read now, and the job keeps their content.
    """
    wanted = _jobs.long_operation(operation)
    return _jobs.submit(wanted, request(wanted, **fields), idempotency_key, Context())


def watch_job(job: str) -> Iterator[_jobs.JobStatus]:
    """Its status, five times a second, until it has ended."""
    return _jobs.watch(job, Context())


def job_result(job: str, *, timeout: float | None = None) -> Any:
    """Wait for a job, and return or raise what its operation did. A timeout leaves it running."""
    started = monotonic()
    for status in watch_job(job):
        if not status.finished and timeout is not None and monotonic() - started >= timeout:
            raise TimeoutError(f"job {job} is still {status.state}")
    shown = call(_jobs.show_job, job=job)
    if shown.error:
        raise errors.with_code(shown.error.code, shown.error.message)
    if shown.state == "cancelled":
        raise errors.Cancelled(f"job {job} was cancelled")
    return shown.loaded()
