"""The gRPC door."""

from wugd.grpc.server import Server

__all__ = ["Server"]
