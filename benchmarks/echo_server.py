"""A gRPC call and stream that only send each message back: the least that `grpc.aio` can cost.

python echo_server.py --port 50052
"""

import gc
import sys

import grpc
import uvloop


async def echo(_requests: object, call: grpc.aio.ServicerContext) -> None:
    while isinstance(message := await call.read(), bytes):
        await call.write(message)


async def echo_once(message: bytes, _call: object) -> bytes:
    return message


async def serve(port: str) -> None:
    methods = {
        "Predict": grpc.unary_unary_rpc_method_handler(echo_once),
        "PredictStream": grpc.stream_stream_rpc_method_handler(echo),
    }
    server = grpc.aio.server(
        handlers=[grpc.method_handlers_generic_handler("wugd.v1.GrammarService", methods)]
    )
    server.add_insecure_port(f"127.0.0.1:{port}")
    await server.start()
    gc.freeze()
    await server.wait_for_termination()


uvloop.run(serve(sys.argv[-1]))
