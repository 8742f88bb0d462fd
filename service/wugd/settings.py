"""Settings, from environment variables named WUGD_…"""

from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    FilePath,
    HttpUrl,
    IPvAnyNetwork,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from wugd.errors import InvalidInput
from wugd.location import Location


def _items(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class Settings(BaseSettings, Location):
    model_config = SettingsConfigDict(env_prefix="WUGD_", env_ignore_empty=True)

    rate_limit: PositiveFloat | Literal["off"] = 500
    """Requests a second from one address without a key."""
    key_rate_limit: PositiveFloat | Literal["off"] = "off"
    """Requests a second with one key."""
    max_request_bytes: PositiveInt = 64 << 20
    max_candidates: PositiveInt = 2_000_000
    """How many candidates one request may have generated."""
    max_keyless_candidates: PositiveInt = 250_000
    workers: PositiveInt = 4
    queue_length: PositiveInt = 32
    max_backlog: float = Field(0.25, gt=0, le=86_400)
    """Seconds of work on small predictions that may arrive at once."""
    request_timeout: float = Field(600, gt=0, le=86_400)
    """Seconds that a request may queue and run. A job has no limit."""
    keyless_timeout: float = Field(30, gt=0, le=86_400)
    read_timeout: float = Field(30, gt=0, le=86_400)
    """Seconds for which a request that is being sent may stall."""
    drain_seconds: float = Field(0, ge=0, le=86_400)
    """How long a server goes on taking requests after SIGTERM, while it reports not being ready."""
    grace_seconds: float = Field(20, ge=0, le=86_400)
    """How long it then waits for the requests that it has taken."""
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode, BeforeValidator(_items)] = []
    """Addresses or networks whose X-Forwarded-For is believed."""
    tls_certificate: FilePath | None = None
    tls_key: FilePath | None = None
    owner_key: bool = True
    """Whether a server keeps an admin key in its home."""
    log_requests: Literal["all", "failed", "none"] = "all"
    worker_timeout: float = Field(10, ge=1, le=86_400)
    """Seconds without a heartbeat, after which other workers take over a worker's jobs."""
    keep_jobs_days: float = Field(30, gt=0, le=36_500)
    """How long a job and its result are kept after it ends."""
    downloads: HttpUrl | Literal["off"] = HttpUrl("https://raw.githubusercontent.com")
    """Where studies fetch public data: an address that serves OWNER/REPOSITORY/COMMIT/PATH."""

    @property
    def keep_jobs(self) -> timedelta:
        return timedelta(days=self.keep_jobs_days)

    @classmethod
    def from_environment(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            fault = error.errors()[0]
            raise InvalidInput(f"WUGD_{str(fault['loc'][0]).upper()}: {fault['msg']}") from None
