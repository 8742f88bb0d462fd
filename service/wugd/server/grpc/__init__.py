"""The gRPC door."""

from wugd.server.grpc.server import Server

__all__ = ["Server"]
