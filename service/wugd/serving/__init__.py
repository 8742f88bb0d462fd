"""What REST and gRPC share: who may call, which model answers, and where the work runs."""

from wugd.serving.service import Caller, Service, as_wugd_error

__all__ = ["Caller", "Service", "as_wugd_error"]
