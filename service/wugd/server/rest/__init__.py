"""The REST door."""

from wugd.server.rest.app import create_app
from wugd.server.rest.connection import Connection

__all__ = ["Connection", "create_app"]
