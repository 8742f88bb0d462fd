"""A gRPC stream that only sends each message back: the least that one on `grpc.aio` can cost.

python echo_server.py --port 50052
"""

import gc
import sys

import grpc
import uvloop


async def echo(_requests: object, call: grpc.aio.ServicerContext) -> None:
    while isinstance(message := await call.read(), bytes):
        await call.write(message)


async def serve(port: str) -> None:
    methods = {"PredictStream": grpc.stream_stream_rpc_method_handler(echo)}
    server = grpc.aio.server(
        handlers=[grpc.method_handlers_generic_handler("wugd.v1.GrammarService", methods)]
    )
    server.add_insecure_port(f"127.0.0.1:{port}")
    await server.start()
    gc.freeze()
    await server.wait_for_termination()


uvloop.run(serve(sys.argv[-1]))
