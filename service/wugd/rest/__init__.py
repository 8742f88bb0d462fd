"""The REST door."""

from wugd.rest.app import create_app

__all__ = ["create_app"]
