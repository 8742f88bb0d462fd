"""What REST and gRPC share: who may call, which model answers, and where the work runs."""

from wugd.server.core.callers import Caller
from wugd.server.core.service import LAST_CALL_SECONDS, STOPPING, Service, as_wugd_error

__all__ = ["LAST_CALL_SECONDS", "STOPPING", "Caller", "Service", "as_wugd_error"]
