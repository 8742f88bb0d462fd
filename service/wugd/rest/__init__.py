"""The REST door."""

from wugd.rest.app import create_app
from wugd.rest.connection import Connection

__all__ = ["Connection", "create_app"]
