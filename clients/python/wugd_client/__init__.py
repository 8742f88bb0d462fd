"""A client for the wugd service."""

from wugd_client.client import Client
from wugd_client.errors import (
    Cancelled,
    DeadlineExceeded,
    Forbidden,
    InvalidInput,
    NotFound,
    RateLimited,
    TimedOut,
    TooLarge,
    Unauthenticated,
    Unavailable,
    WugdError,
)

__all__ = [
    "Cancelled",
    "Client",
    "DeadlineExceeded",
    "Forbidden",
    "InvalidInput",
    "NotFound",
    "RateLimited",
    "TimedOut",
    "TooLarge",
    "Unauthenticated",
    "Unavailable",
    "WugdError",
]
