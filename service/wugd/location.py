"""Where wugd keeps its state. Apart from `settings`, whose library a command need not import."""

from os import environ
from pathlib import Path
from typing import Self

from platformdirs import user_data_path
from pydantic import BaseModel, ConfigDict, Field

from wugd.errors import InvalidInput


class Location(BaseModel):
    model_config = ConfigDict(frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("wugd"))
    database_url: str | None = None

    @classmethod
    def from_environment(cls) -> Self:
        given = {name: environ.get(f"WUGD_{name.upper()}") for name in cls.model_fields}
        return cls.model_validate({name: text for name, text in given.items() if text})

    def private_home(self) -> Path:
        """The state folder, made for its owner alone if it is new."""
        try:
            home = self.home.expanduser()
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except (OSError, RuntimeError) as error:
            cause = getattr(error, "strerror", error)
            raise InvalidInput(f"WUGD_HOME: cannot use {self.home}: {cause}") from None
        return home

    def key_file(self) -> Path:
        return self.private_home() / "key"
