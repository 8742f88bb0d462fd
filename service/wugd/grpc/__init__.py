"""The gRPC door."""

from wugd.grpc.server import create_server

__all__ = ["create_server"]
