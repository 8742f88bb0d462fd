"""The gRPC server: its port and limits, with health and reflection beside the operations."""

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from wugd.errors import InvalidInput
from wugd.operations import all_operations
from wugd.operations.admin.jobs import cancel_job
from wugd.operations.grammars.predict import predict
from wugd.server.core import Service
from wugd.server.grpc.codec import method_of
from wugd.server.grpc.handler import Handler

_IDLE_SECONDS = 300
_MAX_PENDING = 10_000


class Server:
    """Make it on the event loop that will run it."""

    def __init__(self, service: Service, shares_port: bool) -> None:
        self._service, settings = service, service.settings
        options = {
            # Above wugd's own limit, so that a request just past it gets wugd's own message.
            "grpc.max_receive_message_length": min(2 * settings.max_request_bytes, 2**31 - 1),
            # Otherwise a second service would share the port without a word.
            "grpc.so_reuseport": int(shares_port),
            "grpc.server_handshake_timeout_ms": round(1000 * settings.read_timeout),
            "grpc.max_connection_idle_ms": 1000 * _IDLE_SECONDS,
            # Past these, calls are cancelled. wugd should refuse them first, and say why.
            "grpc.server.max_pending_requests": _MAX_PENDING,
            "grpc.server.max_pending_requests_hard_limit": 2 * _MAX_PENDING,
        }
        self._server = grpc.aio.server(options=list(options.items()))
        self._health = health.aio.HealthServicer()
        self._handlers = [Handler(operation, service) for operation in all_operations()]

    async def start(self, host: str, port: int) -> int:
        """The port that it listens on."""
        server, services = self._server, self._services()
        for name, methods in services.items():
            server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(name, methods)])
            await self._health.set(name, health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        reflection.enable_server_reflection(
            [*services, health.SERVICE_NAME, reflection.SERVICE_NAME], server
        )
        port = self._listen(host, port)
        await server.start()
        return port

    def _services(self) -> dict[str, dict[str, "grpc.RpcMethodHandler[bytes, bytes]"]]:
        services: dict[str, dict[str, grpc.RpcMethodHandler[bytes, bytes]]] = {}
        for handler in self._handlers:
            method = method_of(handler.operation)
            methods = services.setdefault(method.containing_service.full_name, {})
            # Taken as a stream, a request is not read until its caller has been admitted.
            methods[method.name] = grpc.stream_unary_rpc_method_handler(handler.unary)
            if handler.operation is predict:
                methods["PredictStream"] = grpc.stream_stream_rpc_method_handler(handler.stream)
            if handler.operation is cancel_job:
                # It takes and gives the same messages.
                methods["WatchJob"] = grpc.stream_stream_rpc_method_handler(handler.watch)
        return services

    def _listen(self, host: str, port: int) -> int:
        settings, address = self._service.settings, f"{host}:{port}"
        try:
            if (certificate := settings.tls_certificate) is None:
                return self._server.add_insecure_port(address)
            pair = (settings.tls_key or certificate).read_bytes(), certificate.read_bytes()
            return self._server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
        except RuntimeError:
            raise InvalidInput(f"cannot listen on {host}, port {port}; try --grpc-port") from None

    async def drain(self) -> None:
        """Tell health checks to send no more."""
        await self._health.enter_graceful_shutdown()

    async def stop(self, grace_seconds: float) -> None:
        """Send clients elsewhere, and wait for the calls that have begun."""
        for handler in self._handlers:
            handler.end_streams()
        await self._server.stop(grace_seconds)
