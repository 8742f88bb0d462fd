"""Settings, from environment variables named WUGD_…"""

from datetime import timedelta
from pathlib import Path
from typing import Literal, Self

from platformdirs import user_data_path
from pydantic import Field, HttpUrl, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from wugd.errors import InvalidInput


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WUGD_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: user_data_path("wugd"))
    database_url: str | None = None
    rate_limit: PositiveFloat | Literal["off"] = 500
    """Requests a second from one address without a key."""
    max_request_bytes: PositiveInt = 64 << 20
    max_candidates: PositiveInt = 2_000_000
    """How many candidates one request may have generated."""
    workers: PositiveInt = 4
    queue_length: PositiveInt = 32
    worker_timeout: float = Field(10, ge=1, le=86_400)
    """Seconds without a heartbeat, after which other workers take over a worker's jobs."""
    keep_jobs_days: float = Field(30, gt=0, le=36_500)
    """How long a job and its result are kept after it ends."""
    downloads: HttpUrl | Literal["off"] = "off"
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

    def private_home(self) -> Path:
        """The state folder, made for its owner alone if it is new."""
        home = self.home.expanduser()
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InvalidInput(f"WUGD_HOME: cannot use {home}: {error.strerror}") from None
        return home

    def key_file(self) -> Path:
        return self.private_home() / "key"
